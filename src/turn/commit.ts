import { newChild } from "../agents/guard.ts";
import type { TurnRecord } from "../domain/decision.ts";
import { saveAllowance } from "../store/allowances.ts";
import { recordCall } from "../store/calls.ts";
import { saveChild } from "../store/children.ts";
import { changeChoices } from "../store/choices.ts";
import { savePause } from "../store/pauses.ts";
import { recordTurn, type TurnRef } from "../store/turns.ts";
import type { Context } from "./context.ts";

/** Stores a decided turn in one transaction. `applied` is true when a launcher set its pair. */
export function commit(
  context: Context,
  turn: TurnRef,
  record: TurnRecord,
  applied: boolean,
): void {
  const { store } = context;
  const { decision, plan, choices, asksForAgents } = record;
  store.transaction(() => {
    commitCall(context, turn, record);
    changeChoices(store, turn.sessionId, choices);
    saveAllowance(store, turn, { asked: asksForAgents, ...decision });
    recordTurn(store, turn, decision, applied);
    for (const unit of plan) saveChild(store, turn.sessionId, newChild(turn.turnId, unit));
  });
}

/** All that stays of a turn that never began: the classifier's call was paid for. */
export function commitCall({ store, run }: Context, turn: TurnRef, record: TurnRecord): void {
  if (record.call?.usage.inputTokens) recordCall(store, turn, record.call);
  if (record.pause) savePause(store, run.provider ?? "", record.pause);
}
