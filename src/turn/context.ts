import { catalogFor } from "../codex/catalog.ts";
import type { CodexSettings } from "../codex/config.ts";
import { configForRun } from "../codex/off-switch.ts";
import type { CodexRun } from "../codex/run.ts";
import type { Config } from "../config/schema.ts";
import type { Catalog } from "../domain/catalog.ts";
import { errorCode } from "../domain/errors.ts";
import type { Pair } from "../domain/pairs.ts";
import { openStore, type Store } from "../store/store.ts";
import { applyProject } from "./project.ts";

/** What one event works with. A door opens it once, and passes it down. */
export interface Context {
  config: Config;
  store: Store;
  run: CodexRun;
  now: number;
  /** Codex's settings, where the door has read them already. */
  codex?: CodexSettings;
  /** The pair that a trusted project's Codex config sets. An empty effort is the model's default. */
  projectPair?: Pair | undefined;
}

export interface RoutingContext extends Context {
  catalog: Catalog;
}

/** With `caches` false, as for a dry run, opening writes nothing to the store. */
export async function openContext(run: CodexRun, caches = true): Promise<Context> {
  const store = openStore();
  const { config, projectPair } = await applyProject(
    configForRun(),
    run,
    caches ? store : undefined,
  );
  return { config, projectPair, store, run, now: Date.now() };
}

/** For a failure to open a context. A broken project file must not lift the user's own limits. */
export function withoutBrokenProject(run: CodexRun, error: unknown): Context {
  if (errorCode(error) !== "project_config_invalid") throw error;
  return { config: configForRun(), store: openStore(), run, now: Date.now() };
}

/** Undefined when TokenX is off, or leaves a thread on this model alone. */
export async function forModel(
  context: Context,
  model: string,
): Promise<RoutingContext | undefined> {
  const catalog = context.config.enabled ? await catalogFor(model, context.config) : undefined;
  const set = context.projectPair;
  // A project may set only an effort, for a user who has configured no model.
  const projectPair = set && { ...set, model: set.model || model };
  return catalog && Object.assign({}, context, { catalog, projectPair });
}
