import { completePair } from "../domain/catalog.ts";
import type { Pair } from "../domain/pairs.ts";
import { changeChoices } from "../store/choices.ts";
import { type Context, forModel } from "../turn/context.ts";

/** Stores a pair that the user picked, and returns it. A model outside the catalog needs no hold. */
export async function holdPair(
  context: Context,
  sessionId: string,
  picked: Pair,
): Promise<Pair | undefined> {
  const routing = await forModel(context, picked.model);
  if (!routing) return undefined;
  const hold = completePair(picked, routing.catalog);
  changeChoices(context.store, sessionId, { hold });
  return hold;
}
