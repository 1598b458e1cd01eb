import type { HookResult } from "../codex/hook-wire.ts";
import type { Catalog } from "../domain/catalog.ts";
import { readChoices } from "../store/choices.ts";
import { tellOnce } from "../store/told.ts";
import type { AskingTurn } from "./ask.ts";
import { initialConsult } from "./initial.ts";
import { isLuna, modeFault } from "./mode.ts";

export interface AdvisedTurn extends AskingTurn {
  prompt: string;
  /** The model that the turn really runs on. */
  model: string;
  catalog: Catalog;
}

// Codex does not list MCP tools in the prompt, so this line is all that the model knows.
const NOTE =
  "If stuck after a real attempt, ask a stronger model, which sees only these strings: tools.mcp__tokenx__sol_consult({goal, problem, evidence, attempts, question}).";

/** What the advisor adds to a root prompt: its note, the initial consult, or a stop. */
export async function adviseTurn(turn: AdvisedTurn): Promise<HookResult> {
  const { sessionId, model, config, signal } = turn;
  const block = advisorStop(turn);
  if (block) return { block };
  if (!config.advisor.enabled || !isLuna(model, config) || isPinned(turn)) return {};
  const first = config.mode === "advisor" && config.advisor.initialConsult;
  const result = first ? await initialConsult(turn) : {};
  // A prompt that never reaches the model must not use up the note.
  if (result.block || signal?.aborted) return result;
  if (!tellOnce(turn.store, sessionId, "advisor")) return result;
  return { ...result, context: result.context ? `${NOTE}\n${result.context}` : NOTE };
}

/** The diagnostic with which advisor mode stops this prompt, if it does. */
export function advisorStop(turn: AdvisedTurn): string | undefined {
  const { model, config, catalog } = turn;
  const fault = config.mode === "advisor" ? modeFault(model, config, catalog) : undefined;
  return fault && !isPinned(turn) ? fault : undefined;
}

const isPinned = ({ store, sessionId }: AdvisedTurn): boolean =>
  readChoices(store, sessionId).pin !== undefined;
