import { type Catalog, completePair } from "../domain/catalog.ts";
import { cheaperPair, type ModelChoice, type Pair } from "../domain/pairs.ts";

/** A spawn of the user's own that has no role to give it a pair. */
export interface RolelessSpawn {
  /** What its arguments set. */
  override: Partial<Pair>;
  /** What the user's Codex config sets for sub-agents. */
  defaults: Partial<ModelChoice>;
  parent: Pair;
  keepsHistory: boolean;
}

/** The pair to set in the spawn's place, or undefined if Codex's own choice stands. */
export function loweredPair(
  { override, defaults, parent, keepsHistory }: RolelessSpawn,
  ceiling: Pair,
  catalog: Catalog,
): Pair | undefined {
  const model = override.model ?? defaults.model;
  const effort = override.effort ?? defaults.effort;
  const overridden = override.model ?? override.effort;
  // Under plain `codex` the parent can run above the turn's pair. Its history is cached for its
  // own model and may not fit a smaller one, and ultra is the user's choice.
  if (!overridden && (keepsHistory || parent.effort === "ultra")) return undefined;
  const wanted = model
    ? completePair({ model, effort }, catalog)
    : { model: parent.model, effort: effort ?? parent.effort };
  return cheaperPair(wanted, ceiling) === wanted ? undefined : ceiling;
}
