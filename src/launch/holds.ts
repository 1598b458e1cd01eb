import { catalogFor } from "../codex/catalog.ts";
import { loadConfig } from "../config/load.ts";
import { completePair } from "../domain/catalog.ts";
import type { Pair } from "../domain/pairs.ts";
import { saveChoice } from "../store/choices.ts";
import { withStore } from "../store/store.ts";

/** Stores a pair that the user picked, and returns it. A model outside the catalog needs no hold. */
export async function holdPair(sessionId: string, picked: Pair): Promise<Pair | undefined> {
  const catalog = loadConfig().enabled ? await catalogFor(picked.model) : undefined;
  if (!catalog) return undefined;
  const pair = completePair(picked, catalog);
  withStore((store) => saveChoice(store, sessionId, "hold", pair));
  return pair;
}
