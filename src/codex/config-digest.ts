import { homedir } from "node:os";
import { dirname, join, resolve, win32 } from "node:path";
import { parse } from "smol-toml";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import type { ModelChoice, Pair } from "../domain/pairs.ts";
import { readTextFile } from "../system/files.ts";
import { isTable } from "../system/merge.ts";
import { codexHome } from "../system/paths.ts";
import { projectFolders, roleFiles } from "./config-stamp.ts";
import type { CodexConfig, ConfigValues, Layer } from "./config-types.ts";

/** What TokenX's rules need of Codex's config. It is stored, so it holds no secret and no path. */
export interface CodexSettings {
  /** The pair of a new thread. A part that is absent is the catalog's default. */
  pair: Partial<ModelChoice>;
  /** Where a trusted project's config sets a part of that pair. An empty part is unset. */
  projectPair?: Pair | undefined;
  /** Codex loads the project's `.codex` folder. False if there is none. */
  projectTrusted: boolean;
  /** The `.codex` folders that Codex loads, as levels above the run's folder, the nearest first. */
  trustedLevels: number[];
  planEffort?: string | undefined;
  reviewModel?: string | undefined;
  serviceTier?: string | undefined;
  provider: string;
  /** The names of the agent roles that the user configured. */
  roles: string[];
  /** What the user sets for a spawn that names no model or effort. */
  childPair: Partial<ModelChoice>;
  /** How many children Codex allows at once: unclosed ones on v1, running ones on v2. */
  childSlots: { v1: number; v2: number };
  hooksOn: boolean;
  /** The user has their own size at which Codex compacts. */
  setsCompactLimit: boolean;
  /** A company has a say in the config. */
  managed: boolean;
}

export function digestConfig(codex: CodexConfig, cwd: string): CodexSettings {
  const { config, requirements } = codex;
  const layers = loadedLayers(codex);
  const pair = { model: slugOf(config.model), effort: config.model_reasoning_effort ?? undefined };
  const fromProject = (key: string): boolean =>
    layers.find((layer) => layer.config[key] !== undefined)?.name.type === "project";
  const trustedLevels = projectFolders(cwd).flatMap((folder, level) =>
    layers.some(({ name }) => name.dotCodexFolder === folder) ? [level] : [],
  );
  return {
    pair,
    projectPair:
      fromProject("model") || fromProject("model_reasoning_effort")
        ? { model: pair.model ?? "", effort: pair.effort ?? "" }
        : undefined,
    projectTrusted: trustedLevels.length > 0,
    trustedLevels,
    planEffort: config.plan_mode_reasoning_effort ?? undefined,
    reviewModel: slugOf(config.review_model),
    serviceTier: config.service_tier ?? undefined,
    provider: providerOf(codex),
    roles: [...new Set(layers.flatMap(rolesOf))].sort(),
    childPair: {
      model: slugOf(config.agents?.default_subagent_model),
      effort: config.agents?.default_subagent_reasoning_effort ?? undefined,
    },
    childSlots: slotsOf(config),
    hooksOn: (requirements.featureRequirements?.hooks ?? config.features?.hooks) !== false,
    setsCompactLimit: typeof config.model_auto_compact_token_limit === "number",
    managed:
      Object.keys(requirements).length > 0 ||
      layers.some(({ name }) => /managed|mdm/i.test(name.type)),
  };
}

export const loadedLayers = ({ layers }: CodexConfig): Layer[] =>
  layers.filter(({ disabledReason }) => !disabledReason);

export const providerOf = ({ config, requirements }: CodexConfig): string =>
  requirements.modelProvider ?? config.model_provider ?? "openai";

// A local server may name its model by the path of a file.
const slugOf = (model: string | null | undefined): string | undefined =>
  model && win32.isAbsolute(model) ? win32.basename(model) : (model ?? undefined);

// No request lists the roles, but the layers say in which folders Codex looks for their files.
function rolesOf({ name, config }: Layer): string[] {
  const folder = name.dotCodexFolder ?? (name.file && dirname(name.file));
  const declared = Object.entries(config.agents ?? {}).flatMap(([key, role]) => {
    if (!isTable(role)) return [];
    if (typeof role.config_file !== "string") return [key];
    // A name in the role's file takes the place of its key.
    const file = role.config_file.replace(/^~(?=[\\/])/, () => homedir());
    return roleNamedIn(resolve(folder ?? codexHome(), file))[0] ?? key;
  });
  const files = folder ? roleFiles(join(folder, "agents")) : [];
  return [...declared, ...files.flatMap(roleNamedIn)];
}

function roleNamedIn(path: string): string[] {
  try {
    const { name } = parse(readTextFile(path, MAX_CONFIG_BYTES) ?? "");
    return typeof name === "string" ? [name.trim()] : [];
  } catch {
    // Codex skips such a file too, and warns of it.
    return [];
  }
}

function slotsOf({ agents, features }: ConfigValues): CodexSettings["childSlots"] {
  type Limits = Record<string, number | undefined> | undefined;
  const [limits, v2] = [agents, features?.multi_agent_v2] as Limits[];
  const children = limits?.max_concurrent_threads_per_session ?? limits?.max_threads;
  const withRoot = v2?.max_concurrent_threads_per_session;
  return { v1: children ?? 6, v2: withRoot ? withRoot - 1 : (children ?? 3) };
}
