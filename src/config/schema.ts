import * as z from "zod/mini";
import { KNOWN_SLUGS } from "../domain/catalog.ts";
import { EFFORTS, type Effort, type Pair } from "../domain/pairs.ts";
import { ROUTES, type Route } from "../domain/routes.ts";
import { validate } from "../domain/validate.ts";
import { mergeTables, type Table } from "../system/merge.ts";
import { section, setting, type ValueOf } from "./setting.ts";

export const CONFIG_VERSION = 1;
/** The resident server's timeouts in Codex are set above these two. */
export const MAX_CALL_TIMEOUT_MS = 120_000;
export const MAX_WORKER_TIMEOUT_MS = 3_600_000;

const flag = (value: boolean) => setting(() => z.boolean(), value);
const whole = (min: number, max: number, value: number) =>
  setting(() => z.int().check(z.gte(min), z.lte(max)), value);
const oneOf = <const Values extends readonly string[]>(values: Values, value: Values[number]) =>
  setting(() => z.enum(values) as z.ZodMiniType<Values[number]>, value);
const slug = (value: string) =>
  setting(() => z.string().check(z.regex(/^\w[\w.:/-]{0,99}$/, "expected a model slug")), value);
const texts = () =>
  setting(() => z.array(z.string().check(z.trim(), z.minLength(1), z.maxLength(200))), []);

const route = (model: string, effort: Effort) =>
  section({ model: slug(model), reasoningEffort: oneOf(EFFORTS, effort) });
const role = () => section({ route: oneOf(ROUTES, "deep") });
const rules = () => section({ phrases: texts(), paths: texts() });
const dollars = () => z.number().check(z.gte(0));
const spendLimit = () => setting(() => z.nullable(z.number().check(z.gt(0))), null);

const SETTINGS = section({
  $schema: setting(() => z.optional(z.string()), undefined),
  version: setting(() => z.literal(CONFIG_VERSION), CONFIG_VERSION),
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
  quota: section({ pacing: flag(true), autoResume: flag(false) }),
  limits: section({ turnUsd: spendLimit(), threadUsd: spendLimit() }),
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
    baseUrl: setting(
      () => z.string().check(z.refine(isSafeBaseUrl, "expected an https URL, or http on loopback")),
      "https://api.deepseek.com",
    ),
    flashModel: slug("deepseek-flash"),
    proModel: slug("deepseek-v4-pro"),
    timeoutMs: whole(1, MAX_WORKER_TIMEOUT_MS, 900_000),
  }),
  ledger: section({ maxAgeDays: whole(1, 3650, 90) }),
  prices: setting(
    () =>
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

export type Config = ValueOf<typeof SETTINGS>;

export const defaultConfig = (): Config => SETTINGS.byDefault();

/** What a file says, over the defaults. `what` names the file in an error. */
export function parseConfig(file: unknown, what = "The config"): Config {
  const valid = SETTINGS.accepts(file) ? file : validate(what, SETTINGS.schemaFor(file), file);
  return mergeTables(defaultConfig(), valid as Table) as Config;
}

/** The schema of every key, from which the JSON Schema is made. */
export const wholeConfigSchema = (): z.ZodMiniType =>
  SETTINGS.schemaFor({ ...defaultConfig(), $schema: "" });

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
