import * as z from "zod/mini";
import { KNOWN_SLUGS } from "../domain/catalog.ts";
import { EFFORTS, type Effort, type Pair } from "../domain/pairs.ts";
import { ROUTES, type Route } from "../domain/routes.ts";

export const CONFIG_VERSION = 1;
/** The resident server's timeouts in Codex are set above these two. */
export const MAX_CALL_TIMEOUT_MS = 120_000;
export const MAX_WORKER_TIMEOUT_MS = 3_600_000;

const section = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.prefault(z.strictObject(shape), {} as never);
const flag = (value: boolean) => z._default(z.boolean(), value);
const whole = (min: number, max: number, value: number) =>
  z._default(z.int().check(z.gte(min), z.lte(max)), value);
const oneOf = <const Values extends readonly string[]>(values: Values, value: Values[number]) =>
  z._default(z.enum(values), value as never);
const slug = (value: string) =>
  z._default(z.string().check(z.regex(/^\w[\w.:/-]{0,99}$/, "expected a model slug")), value);
const texts = () =>
  z._default(z.array(z.string().check(z.trim(), z.minLength(1), z.maxLength(200))), []);

const route = (model: string, effort: Effort) =>
  section({ model: slug(model), reasoningEffort: oneOf(EFFORTS, effort) });
const role = () => section({ route: oneOf(ROUTES, "deep") });
const rules = () => section({ phrases: texts(), paths: texts() });
const dollars = () => z.number().check(z.gte(0));

export const configSchema = z.strictObject({
  $schema: z.optional(z.string()),
  version: z._default(z.literal(CONFIG_VERSION), CONFIG_VERSION),
  enabled: flag(true),
  mode: oneOf(["route", "advisor"], "route"),
  decisionMaxAgeMs: whole(1, 86_400_000, 3_600_000),
  routes: section({
    economy: route(KNOWN_SLUGS.luna, "medium"),
    standard: route(KNOWN_SLUGS.sol, "medium"),
    deep: route(KNOWN_SLUGS.sol, "xhigh"),
  }),
  routing: section({
    minimumRoute: oneOf(ROUTES, "economy"),
    maxAutomaticAgents: whole(1, 4, 4),
    stepUp: flag(true),
    escalationReasoningEffort: oneOf(EFFORTS, "max"),
    smartClassifier: section({
      enabled: flag(true),
      model: slug(KNOWN_SLUGS.luna),
      timeoutMs: whole(1, MAX_CALL_TIMEOUT_MS, 15_000),
    }),
    rules: section({ standard: rules(), deep: rules() }),
  }),
  context: section({
    enabled: flag(true),
    // Past 272,000 tokens a request costs double.
    limitTokens: whole(30_000, 270_000, 120_000),
  }),
  quota: section({ pacing: flag(true) }),
  statusLine: flag(true),
  dispatch: section({
    unplanned: oneOf(["asked", "deny", "route"], "asked"),
    readOnlyPrograms: texts(),
  }),
  roles: section({
    repo_reader: role(),
    repo_reviewer: role(),
    test_runner: role(),
    file_editor: role(),
    implementer: role(),
  }),
  advisor: section({
    enabled: flag(true),
    model: slug(KNOWN_SLUGS.sol),
    maxTokens: whole(1, 32_000, 2_000),
    initialReasoningEffort: oneOf(["medium", "high"], "medium"),
    escalatedReasoningEffort: oneOf(["medium", "high"], "high"),
    timeoutMs: whole(1, MAX_CALL_TIMEOUT_MS, 30_000),
    initialConsult: flag(true),
    failOpen: flag(true),
  }),
  workers: section({
    enabled: flag(false),
    baseUrl: z._default(
      z.string().check(z.refine(isSafeBaseUrl, "expected an https URL, or http on loopback")),
      "https://api.deepseek.com",
    ),
    flashModel: slug("deepseek-flash"),
    proModel: slug("deepseek-v4-pro"),
    timeoutMs: whole(1, MAX_WORKER_TIMEOUT_MS, 900_000),
  }),
  ledger: section({ maxAgeDays: whole(1, 3650, 90) }),
  prices: z._default(
    z.record(
      z.string(),
      z.strictObject({
        input: dollars(),
        cached: dollars(),
        cacheWrite: z.optional(dollars()),
        output: dollars(),
      }),
    ),
    {},
  ),
});

export type Config = z.infer<typeof configSchema>;

export const defaultConfig = (): Config => configSchema.parse({});

export const routePair = ({ routes }: Config, route: Route): Pair => ({
  model: routes[route].model,
  effort: routes[route].reasoningEffort,
});

function isSafeBaseUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  const loopback = /^(localhost|\[::1\]|127(\.\d+){3})$/.test(hostname);
  return !username && !password && (protocol === "https:" || (protocol === "http:" && loopback));
}
