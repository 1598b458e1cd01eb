import { homedir } from "node:os";
import { resolve } from "node:path";
import type { SettingFlags } from "../../codex/settings-args.ts";
import type { Config } from "../../config/schema.ts";
import { codexHome } from "../../system/paths.ts";
import { pairOf, type Workplace } from "../call.ts";
import type { Job } from "../contract/job.ts";
import { GLOB } from "../sandbox/permission-settings.ts";
import { hiding, readOnly } from "../sandbox/permissions.ts";
import { workerSettings } from "../settings.ts";
import { findOverride } from "./overrides.ts";
import { type CompanyPolicy, refuseByPolicy } from "./policy.ts";
import { toolsFault } from "./requirements.ts";

/** The workplace as this worker may have it. Throws if the company's policy cannot be kept there. */
export function confine(
  job: Job,
  { project, permissions: offered }: Workplace,
  { config, policy }: { config: Config; policy: CompanyPolicy },
): Workplace {
  const rights = job.agent === "pro" ? offered : readOnly(offered);
  refuseByPolicy(toolsFault(policy.requirements, rights));
  refuseOverrides(policy, workerSettings(config.workers.baseUrl, pairOf(job, config), policy));
  const hidden = policy.hidden
    .map((path) => path.replace(/^~(?=[/\\]|$)/, () => homedir()))
    .flatMap((path) => [resolve(project, path), resolve(codexHome(), path)]);
  const deniedGlobs = [...rights.deniedGlobs, ...hidden.filter((path) => GLOB.test(path))];
  const paths = hidden.filter((path) => !GLOB.test(path));
  return { project, permissions: hiding({ ...rights, deniedGlobs }, paths) };
}

function refuseOverrides(
  { machineLayers, requirements }: CompanyPolicy,
  settings: SettingFlags,
): void {
  const required = {
    features: requirements.featureRequirements,
    allow_login_shell: requirements.allowLoginShell,
    model_catalog_json: requirements.modelCatalogJson,
  };
  // Of the layers, only managed_config.toml and its like outrank flags.
  const layers = machineLayers
    .filter(({ name }) => name.type.startsWith("legacyManaged"))
    .map(({ config }) => config);
  for (const layer of [required, ...layers]) {
    const key = findOverride(layer, settings);
    refuseByPolicy(key && `fixes ${key}, which a worker must set itself`);
  }
}
