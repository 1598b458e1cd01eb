import type { OpenParams } from "../../codex/app-server/protocol.ts";
import { loadedLayers } from "../../codex/config-digest.ts";
import type { CodexConfig } from "../../codex/config-types.ts";
import { MAX_WAIT_MS } from "../../router/waiting.ts";
import type { Context } from "../../turn/context.ts";
import type { Channel } from "./channel.ts";

const STEP_FEATURE = "step_model_switching";
const CELL_TIME = "default_exec_yield_time_ms";

/**
 * The request to open a thread, with the Codex settings that step-ups and free waiting need. They
 * last only while our app server has the thread. What a user, a client or a company has set stands.
 */
export async function withRelaySettings(
  channel: Channel,
  { config }: Context,
  codex: CodexConfig,
  params: OpenParams,
): Promise<OpenParams> {
  if (!config.enabled) return params;
  const given = JSON.stringify([
    params.config,
    codex.requirements.featureRequirements,
    loadedLayers(codex).map((layer) => layer.config.features),
  ]);
  const added: Record<string, unknown> = {};
  if (config.routing.stepUp && config.mode === "route" && !given.includes(STEP_FEATURE)) {
    added[`features.${STEP_FEATURE}`] = true;
    const isDue = await hasUnstableFeature(channel, codex, params).catch(() => false);
    if (!isDue) added.suppress_unstable_features_warning = true;
  }
  if (config.context.enabled && !given.includes(CELL_TIME)) {
    added[`features.code_mode.${CELL_TIME}`] = MAX_WAIT_MS;
  }
  return Object.keys(added).length > 0
    ? { ...params, config: { ...added, ...params.config } }
    : params;
}

/** Codex's warning about a feature that the user has switched on is theirs to see. */
async function hasUnstableFeature(
  channel: Channel,
  codex: CodexConfig,
  { config }: OpenParams,
): Promise<boolean> {
  const own = [config?.features, ...loadedLayers(codex).map((layer) => layer.config.features)];
  const isOn = (name: string): boolean => {
    const values = own.map((features) => (features as Record<string, unknown>)?.[name]);
    const value = config?.[`features.${name}`] ?? values.find((one) => one !== undefined);
    return value === true || (value as { enabled?: boolean })?.enabled === true;
  };
  const { data } = await channel.request<{ data: { name: string; stage: string }[] }>(
    "experimentalFeature/list",
    {},
  );
  return data.some(({ name, stage }) => stage === "underDevelopment" && isOn(name));
}
