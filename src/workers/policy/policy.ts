import { readCodexConfig } from "../../codex/config.ts";
import type { Layer } from "../../codex/config-types.ts";
import type { CodexRun } from "../../codex/run.ts";
import type { Config } from "../../config/schema.ts";
import { errorMessage, TokenXError } from "../../domain/errors.ts";
import { type CloudLimits, readCloudLimits } from "./cloud.ts";
import { providerFault, type WorkerRequirements } from "./requirements.ts";

/** What the user's company requires of Codex. A worker has no login, so Codex would not tell it. */
export interface CompanyPolicy extends CloudLimits {
  requirements: WorkerRequirements;
  /** The layers that a worker's Codex loads despite its new home. */
  machineLayers: Layer[];
}

/** Asks the user's own Codex. Throws if the policy cannot be read, or allows no request to DeepSeek. */
export async function requireCompanyPolicy(
  { workers }: Config,
  run: CodexRun,
): Promise<CompanyPolicy> {
  const policy = await readPolicy(run).catch((error) => {
    const message = `No job was run: Codex's settings and requirements cannot be read. ${errorMessage(error)}`;
    throw new TokenXError("policy_unreadable", message);
  });
  refuseByPolicy(providerFault(policy.requirements, workers.baseUrl));
  return policy;
}

export function refuseByPolicy(fault: string | undefined): void {
  if (fault) {
    throw new TokenXError("job_refused", `No job was run: your company's Codex policy ${fault}.`);
  }
}

async function readPolicy(run: CodexRun): Promise<CompanyPolicy> {
  const { layers, requirements } = await readCodexConfig(run);
  const cloud = readCloudLimits();
  if (!cloud && layers.some(({ name }) => name.type === "enterpriseManaged")) {
    throw new Error("Codex has saved no copy of your company's command rules.");
  }
  return {
    ...(cloud ?? { forbidden: [], hidden: [] }),
    requirements,
    machineLayers: layers.filter(({ name }) => /^(system|mdm|legacyManaged)/.test(name.type)),
  };
}
