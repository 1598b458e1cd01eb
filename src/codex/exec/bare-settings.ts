import type { ConfigValues } from "../config-types.ts";
import type { SettingFlags } from "../settings-args.ts";

const EXTRA_FEATURES = `hooks plugins apps multi_agent multi_agent_v2 goals memories tool_suggest
  browser_use computer_use image_generation shell_snapshot model_catalog_in_context`;

export const featuresOff = (names: string): SettingFlags =>
  Object.fromEntries(names.split(/\s+/).map((name) => [`features.${name}`, false]));

/**
 * Switches off the user's MCP servers, hooks, `notify`, plugins, skills, memories, agents and web
 * search. With no hook and no server, the run cannot trigger TokenX again.
 */
export const bareSettings = (layers: ConfigValues[]): SettingFlags => ({
  ...featuresOff(EXTRA_FEATURES),
  mcp_servers: serversOff(layers),
  notify: [],
  approval_policy: "never",
  web_search: "disabled",
  "agents.enabled": false,
  "skills.include_instructions": false,
  "skills.bundled.enabled": false,
  include_apps_instructions: false,
  "tools.experimental_request_user_input.enabled": false,
  "otel.log_user_prompt": false,
  "otel.log_agent_responses": false,
});

// Codex merges tables, so each server is named. It may not have loaded the layer that defines
// one, and it refuses a server with no transport, so each gets a stand-in of its own kind.
function serversOff(layers: ConfigValues[]): SettingFlags {
  const servers = layers.flatMap(({ mcp_servers }) => Object.entries(mcp_servers ?? {}));
  return Object.fromEntries(
    servers
      .filter(([, { command, url }]) => command || url)
      .map(([name, { url }]) => [name, { enabled: false, [url ? "url" : "command"]: "off" }]),
  );
}
