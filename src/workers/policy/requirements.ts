import type { Requirements } from "../../codex/config-types.ts";
import { canWrite, type Permissions, type SandboxMode } from "../sandbox/permissions.ts";
import { WORKER_ID } from "../settings.ts";

/** The part of Codex's `configRequirements/read` that bears on a worker. */
export interface WorkerRequirements extends Requirements {
  allowLocal?: boolean;
  enforceResidency?: string | null;
  application?: { network?: { enabled: boolean; domains: Record<string, string> } | null } | null;
  allowedSandboxModes?: string[] | null;
  allowedPermissionProfiles?: Record<string, boolean> | null;
  allowedApprovalPolicies?: unknown[] | null;
  hooks?: Record<string, unknown> | null;
  network?: unknown;
  allowLoginShell?: boolean | null;
  modelCatalogJson?: string | null;
}

/** Why nothing may be sent to this address, if that is so. */
export function providerFault(required: WorkerRequirements, baseUrl: string): string | undefined {
  const { modelProvider, allowedModelProviders, enforceResidency, application } = required;
  const providers = modelProvider ? [modelProvider] : allowedModelProviders;
  const address = required.modelProviders?.[WORKER_ID]?.base_url ?? baseUrl;
  const { hostname } = new URL(baseUrl);
  if (required.allowLocal === false) return "allows no local session";
  if (providers && !providers.includes(WORKER_ID)) {
    return `allows only these model providers: ${providers.join(", ") || "none"}`;
  }
  if (address !== baseUrl) return `requires workers.baseUrl to be ${address}`;
  if (enforceResidency) return `keeps data in the region "${enforceResidency}"`;
  if (application?.network?.enabled && application.network.domains[hostname] !== "allow") {
    return `does not list ${hostname} among the hosts that Codex may reach`;
  }
  return undefined;
}

/** Why a worker may not run commands with these permissions, if that is so. */
export function toolsFault(required: WorkerRequirements, rights: Permissions): string | undefined {
  const { allowedSandboxModes, allowedPermissionProfiles, featureRequirements, hooks } = required;
  const mode = modeOf(rights);
  if (allowedSandboxModes?.includes(mode) === false) return `does not allow the sandbox ${mode}`;
  if (rights.network && required.network) return "limits the network that commands may reach";
  if (allowedPermissionProfiles && !allowedPermissionProfiles[WORKER_ID]) {
    return "allows only its own permission profiles";
  }
  if (required.allowedApprovalPolicies?.every((policy) => policy === "untrusted")) {
    return "requires approvals, which a worker cannot ask for";
  }
  if (Object.values(hooks ?? {}).some((list) => Array.isArray(list) && list.length > 0)) {
    return "requires hooks, which a worker does not run";
  }
  const shellOff = ["shell_tool", "unified_exec"].some(
    (name) => featureRequirements?.[name] === false,
  );
  return shellOff ? "switches off the shell that a worker uses" : undefined;
}

function modeOf(rights: Permissions): SandboxMode {
  if (rights.network) return "danger-full-access";
  return canWrite(rights) ? "workspace-write" : "read-only";
}
