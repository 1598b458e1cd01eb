/** Codex's own account of its settings, in its own spelling. What is unset is null or absent. */
export interface CodexConfig {
  /** All layers merged. */
  config: ConfigValues;
  /** The strongest first. */
  layers: Layer[];
  requirements: Requirements;
  hooks: HookListing[];
}

export interface ConfigValues {
  model?: string | null;
  model_reasoning_effort?: string | null;
  plan_mode_reasoning_effort?: string | null;
  review_model?: string | null;
  service_tier?: string | null;
  model_provider?: string | null;
  model_providers?: Record<string, ProviderValues> | null;
  mcp_servers?: Record<string, ServerValues> | null;
  cli_auth_credentials_store?: string | null;
  projects?: Record<string, { trust_level?: string }> | null;
  /** Numbers and switches, beside a table for each role. */
  agents?: {
    default_subagent_model?: string | null;
    default_subagent_reasoning_effort?: string | null;
    [other: string]: unknown;
  } | null;
  features?: Record<string, unknown> | null;
  [other: string]: unknown;
}

export interface ProviderValues {
  env_key?: string | null;
  env_http_headers?: Record<string, string> | null;
  [other: string]: unknown;
}

export interface ServerValues {
  command?: string;
  url?: string;
  enabled?: boolean;
  env_vars?: (string | { name: string })[];
  [other: string]: unknown;
}

export interface Layer {
  name: {
    type:
      | "packagedDefaults"
      | "mdm"
      | "system"
      | "enterpriseManaged"
      | "user"
      | "project"
      | "sessionFlags"
      | "legacyManagedConfigTomlFromFile"
      | "legacyManagedConfigTomlFromMdm";
    file?: string;
    profile?: string | null;
    dotCodexFolder?: string;
  };
  config: ConfigValues;
  /** Set on the layer of an untrusted project. */
  disabledReason?: string | null;
}

export interface Requirements {
  modelProvider?: string | null;
  allowedModelProviders?: string[] | null;
  modelProviders?: Record<string, ProviderValues> | null;
  cliAuthCredentialsStore?: string | null;
  allowManagedHooksOnly?: boolean | null;
  featureRequirements?: Record<string, boolean> | null;
  [other: string]: unknown;
}

export interface HookListing {
  key: string;
  eventName: string;
  enabled: boolean;
  trustStatus: string;
  currentHash: string;
  command?: string;
  server?: string;
  [other: string]: unknown;
}

/** The size at which Codex compacts a thread by itself. */
export const LIMIT_KEY = "model_auto_compact_token_limit";
