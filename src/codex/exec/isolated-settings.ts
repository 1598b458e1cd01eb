import type { CatalogEntry } from "../catalog-snapshot.ts";
import type { SettingFlags } from "../settings-args.ts";
import { featuresOff } from "./bare-settings.ts";

/** What Codex says when the budget below has ended the turn. */
export const BUDGET_REACHED = /budget/i;

const BUDGET = 1_000_000_000;

const ONE_TOKEN = {
  enabled: true,
  limit_tokens: BUDGET,
  prefill_token_weight: BUDGET,
  sampling_token_weight: BUDGET,
  reminder_at_remaining_tokens: [],
};

/** As releases before 0.172 take them. */
export const OLDER_SHAPES: SettingFlags = { "features.rollout_budget": ONE_TOKEN };

/** Added to `bareSettings`, these leave the instructions and the input, and one response. */
export const ISOLATED_SETTINGS: SettingFlags = {
  // `incremental_tools` would send the instructions twice.
  ...featuresOff(`shell_tool unified_exec sleep_tool view_image code_mode code_mode_only
    incremental_tools request_permissions_tool token_budget current_time_reminder fast_mode
    context_management config_tools send_message_to_user_async unbounded_connection_retries
    content_item_kinds reasoning_effort_override`),
  // Codex answers a tool call with another request. One token spends this budget, so it cannot.
  "features.rollout_budget": {
    ...ONE_TOKEN,
    enforce_limit: true,
    reminder_at_context_start: false,
  },
  sandbox_mode: "read-only",
  developer_instructions: "",
  project_doc_max_bytes: 0,
  include_environment_context: false,
  include_permissions_instructions: false,
  include_collaboration_mode_instructions: false,
  model_reasoning_summary: "none",
  model_verbosity: "low",
  model_auto_compact_token_limit: BUDGET,
};

/** The model's catalog entry, without what gives it tools or a faster service tier. */
export function plainEntry(entry: CatalogEntry): object {
  const { tool_mode, multi_agent_version, apply_patch_tool_type, default_service_tier, ...rest } =
    entry;
  return {
    ...rest,
    base_instructions: "",
    experimental_supported_tools: [],
    service_tiers: [],
    additional_speed_tiers: [],
  };
}
