import { completePair } from "../../domain/catalog.ts";
import type { Pair } from "../../domain/pairs.ts";
import { changeChoices } from "../../store/choices.ts";
import { forModel, openContext } from "../../turn/context.ts";
import type { ThreadRunner } from "./session.ts";

/** Stores a pair that the user picked. A model outside the catalog needs no hold. */
export async function holdPair({ state, dispatch }: ThreadRunner, picked: Pair): Promise<void> {
  const context = await forModel(await openContext(state.run), picked.model);
  if (!context) return;
  const hold = completePair(picked, context.catalog);
  changeChoices(context.store, state.id, { hold });
  dispatch({ type: "held", pair: hold });
}
