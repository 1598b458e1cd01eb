import { advisorPairs } from "../../advisor/mode.ts";
import { setUpCall } from "../../codex/exec/call-setup.ts";
import type { Config } from "../../config/schema.ts";
import { type Catalog, findModel } from "../../domain/catalog.ts";
import { errorMessage } from "../../domain/errors.ts";
import { type Check, pairCheck, warn } from "./check.ts";

export async function advisorChecks(config: Config, catalog: Catalog): Promise<Check[]> {
  const checks = advisorPairs(config).map(({ name, modelKey, effortKey, pair }) =>
    pairCheck(name, findModel(catalog, pair.model) ? effortKey : modelKey, pair, catalog),
  );
  if (config.mode === "advisor" && !config.advisor.enabled) {
    const detail = "Advisor mode is on, but the advisor is off, so Luna gets no advice.";
    checks.push(warn("advisor", detail, "Run `tokenx config set advisor.enabled true`."));
  }
  const calls = config.advisor.enabled || config.routing.smartClassifier.enabled;
  try {
    if (calls) await setUpCall({ run: { cwd: process.cwd(), flags: [] } });
  } catch (error) {
    const detail = `TokenX makes no model calls of its own, for routing or for advice. ${errorMessage(error)}`;
    checks.push(
      warn("isolation", detail, "Change that if you can; prompts are still routed meanwhile."),
    );
  }
  return checks;
}
