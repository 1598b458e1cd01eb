import type { HookResult } from "../codex/hook-wire.ts";
import type { Config } from "../config/schema.ts";
import type { Catalog } from "../domain/catalog.ts";
import type { TurnRef } from "../store/turns.ts";

export interface AdvisedTurn extends TurnRef {
  prompt: string;
  /** The model that the turn really runs on. */
  model: string;
  config: Config;
  catalog: Catalog;
  signal?: AbortSignal | undefined;
}

export const adviseTurn = async (_turn: AdvisedTurn): Promise<HookResult> => ({});
