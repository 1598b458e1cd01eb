import { bareSettings, featuresOff } from "../codex/exec/bare-settings.ts";
import type { SettingFlags } from "../codex/settings-args.ts";
import type { Pair } from "../domain/pairs.ts";
import { KEY_VARIABLE } from "./key.ts";
import type { CompanyPolicy } from "./policy/policy.ts";

/** The name of a worker's provider and of its permission profile. */
export const WORKER_ID = "tokenx_worker";

const FEATURES_OFF =
  "sleep_tool view_image model_catalog_lookup incremental_tools unbounded_connection_retries";

export const workerSettings = (
  baseUrl: string,
  pair: Pair,
  policy: CompanyPolicy,
): SettingFlags => ({
  ...bareSettings(
    policy.machineLayers.map(({ config }) => ({ mcp_servers: config.mcp_servers ?? {} })),
  ),
  ...featuresOff(FEATURES_OFF),
  model_reasoning_effort: pair.effort,
  model_provider: WORKER_ID,
  [`model_providers.${WORKER_ID}`]: {
    name: "DeepSeek",
    base_url: baseUrl,
    env_key: KEY_VARIABLE,
    wire_api: "responses",
    request_max_retries: 1,
    stream_max_retries: 2,
    // The job's deadline is the only one.
    stream_idle_timeout_ms: 86_400_000,
  },
  allow_login_shell: false,
  // Without a shell level, bash takes Codex's socket for a remote login and runs .bashrc.
  shell_environment_policy: { inherit: "core", set: { SHLVL: "1" } },
  "analytics.enabled": false,
});

const INSTRUCTIONS =
  "You work alone in a software project, and nobody can answer a question. Use exec_command to look and to run checks. Keep output small: scope each search, and read ranges of long files.";

const PATCH_INSTRUCTIONS = `Edit files with apply_patch, using relative paths:
*** Begin Patch
*** Update File: path
@@
 unchanged line
-old line
+new line
*** Add File: path
+line
*** Delete File: path
*** End Patch`;

/** Without an entry Codex would guess the context size and send its own long instructions. */
export const workerCatalog = (model: string, effort: string, canPatch: boolean): object => ({
  models: [
    {
      slug: model,
      display_name: model,
      base_instructions: canPatch ? `${INSTRUCTIONS}\n${PATCH_INSTRUCTIONS}` : INSTRUCTIONS,
      supported_reasoning_levels: [{ effort, description: "" }],
      default_reasoning_summary: "none",
      shell_type: "unified_exec",
      apply_patch_tool_type: canPatch ? "freeform" : null,
      experimental_supported_tools: [],
      input_modalities: ["text"],
      context_window: 1_000_000,
      truncation_policy: { mode: "tokens", limit: 10_000 },
      support_verbosity: false,
      supported_in_api: true,
      visibility: "list",
      priority: 0,
    },
  ],
});
