import { advisorPairs } from "../../advisor/mode.ts";
import { configLayers } from "../../codex/config-layers.ts";
import { hasGlobalInstructions, isLoginBoundToHome } from "../../codex/exec/call-home.ts";
import type { Config } from "../../config/schema.ts";
import { type Catalog, findModel } from "../../domain/catalog.ts";
import { codexHome } from "../../system/paths.ts";
import { type Check, pairCheck, warn } from "./check.ts";

export function advisorChecks(config: Config, catalog: Catalog): Check[] {
  const checks = advisorPairs(config).map(({ name, modelKey, effortKey, pair }) =>
    pairCheck(name, findModel(catalog, pair.model) ? effortKey : modelKey, pair, catalog),
  );
  if (config.mode === "advisor" && !config.advisor.enabled) {
    const detail = "Advisor mode is on, but the advisor is off, so Luna gets no advice.";
    checks.push(warn("advisor", detail, "Run `tokenx config set advisor.enabled true`."));
  }
  const calls = config.advisor.enabled || config.routing.smartClassifier.enabled;
  if (calls && hasGlobalInstructions() && isLoginBoundToHome(configLayers(codexHome()))) {
    const detail = "With a keyring login, the classifier and Sol also get your global AGENTS.md.";
    checks.push(warn("isolation", detail, "Keep that file short, or keep the login in a file."));
  }
  return checks;
}
