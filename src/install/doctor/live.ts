import { loadCatalog } from "../../codex/catalog.ts";
import { isolatedCall } from "../../codex/exec/isolated-call.ts";
import { findModel, withNearestEffort } from "../../domain/catalog.ts";
import { reasonSentence } from "../../domain/reasons.ts";
import { ROUTES } from "../../domain/routes.ts";
import { newThreadFacts } from "../../router/facts.ts";
import { clearPauses } from "../../store/pauses.ts";
import { openContext, type RoutingContext } from "../../turn/context.ts";
import { decidePrompt } from "../../turn/decide.ts";
import { type Check, fail, ok } from "./check.ts";

const CALL_TIMEOUT_MS = 60_000;

/** Real calls, one at a time. If all succeed, whatever was paused is tried again. */
export async function liveChecks(): Promise<Check[]> {
  const opened = await openContext({ cwd: process.cwd(), flags: [] });
  const context = { ...opened, catalog: (await loadCatalog()).catalog };
  const { routes, advisor, routing } = context.config;
  const keys = new Map<string, string[]>();
  const note = (model: string, key: string) => keys.set(model, [...(keys.get(model) ?? []), key]);
  for (const route of ROUTES) note(routes[route].model, `routes.${route}.model`);
  if (advisor.enabled) note(advisor.model, "advisor.model");

  const checks: Check[] = [];
  for (const [model, names] of keys) {
    if (findModel(context.catalog, model)) checks.push(await modelCheck(context, model, names));
  }
  if (routing.smartClassifier.enabled) checks.push(await classifierCheck(context));
  if (checks.every(({ status }) => status === "ok")) clearPauses(context.store);
  return checks;
}

async function modelCheck(context: RoutingContext, model: string, keys: string[]): Promise<Check> {
  const result = await isolatedCall({
    run: context.run,
    pair: withNearestEffort({ model, effort: "low" }, context.catalog),
    instructions: "Reply with the one word OK.",
    input: "Ready?",
    timeoutMs: CALL_TIMEOUT_MS,
  });
  if ("text" in result) return ok("live", `${model} answered`);
  const fix = `Check your login and provider, or give ${keys.join(" and ")} another model with \`tokenx config set\`.`;
  return fail("live", `${model} did not answer: ${result.cause || result.failure}`, fix);
}

/** A prompt that asks for agents always needs the classifier. */
async function classifierCheck(context: RoutingContext): Promise<Check> {
  const facts = newThreadFacts({ ...context.config, mode: "route" }, context.catalog);
  const prompt = "Use two subagents: one lists the routes, the other lists the tests.";
  const { decision, remarks } = await decidePrompt(context, prompt, {
    ...facts,
    mayClassify: true,
  });
  const fault = decision.reasons.find((code) =>
    /^classifier_(timeout|failed|malformed)$/.test(code),
  );
  if (!fault) return ok("live", "the classifier answered");
  const fix =
    "Check your login and provider, or run `tokenx config set routing.smartClassifier.model MODEL`.";
  return fail("live", [reasonSentence(fault), ...remarks].join(" "), fix);
}
