import { parsePrompt } from "../prompt/parse.ts";
import { banOf, statedCap } from "../router/delegation.ts";
import type { Facts } from "../router/facts.ts";
import { readTask, type Task } from "../router/task.ts";
import { restrictAllowance } from "../store/allowances.ts";
import { changeChoices } from "../store/choices.ts";
import type { TurnRef } from "../store/turns.ts";
import type { Context } from "./context.ts";

/** Text typed during a turn may restrict it, but allows no more agents and voids no name. */
export function steerTurn({ store }: Context, turn: TurnRef, text: string, facts: Facts): Task {
  const task = readTask(parsePrompt(text), facts);
  store.transaction(() => {
    changeChoices(store, turn.sessionId, task.changes);
    restrictAllowance(store, turn, { cap: statedCap(task), ban: banOf(task) });
  });
  return task;
}
