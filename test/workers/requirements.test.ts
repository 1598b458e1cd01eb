import { expect, test } from "vitest";
import { providerFault, toolsFault } from "../../src/workers/policy/requirements.ts";
import { permissionsFor } from "../../src/workers/sandbox/permissions.ts";

const hosts = (domains) => ({ application: { network: { enabled: true, domains } } });
const faultOf = (required, mode = "workspace-write") =>
  providerFault(required, "https://deepseek.test/v1") ??
  toolsFault(required, permissionsFor(mode, "/project"));

test.each([
  [{ modelProvider: "azure" }, "providers: azure"],
  [{ allowedModelProviders: [] }, "providers: none"],
  [{ modelProviders: { tokenx_worker: { base_url: "https://own.test" } } }, "https://own.test"],
  [{ allowLocal: false }, "no local session"],
  [{ enforceResidency: "us" }, "region"],
  [hosts({ "other.test": "allow" }), "deepseek.test"],
  [{ allowedSandboxModes: ["read-only"] }, "sandbox workspace-write"],
  [{ allowedPermissionProfiles: { company: true } }, "permission profiles"],
  [{ allowedApprovalPolicies: ["untrusted"] }, "approvals"],
  [{ hooks: { PreToolUse: [{}] } }, "hooks"],
  [{ featureRequirements: { shell_tool: false } }, "shell"],
])("the requirement %j refuses a job", (required, reason) => {
  expect(faultOf(required)).toContain(reason);
});

test("requirements that a worker meets refuse nothing, until it asks for the network", () => {
  const required = {
    allowedModelProviders: ["openai", "tokenx_worker"],
    allowedApprovalPolicies: ["untrusted", "on-request"],
    hooks: { managedDir: "/hooks", PreToolUse: [] },
    network: { enabled: true },
    ...hosts({ "deepseek.test": "allow" }),
  };
  expect(faultOf(required)).toBeUndefined();
  expect(faultOf(required, "danger-full-access")).toContain("limits the network");
});
