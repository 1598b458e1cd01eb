import { STEP_REASONS } from "../../domain/reasons/steps.ts";
import { RECENT_TURNS } from "../../router/facts.ts";
import { isAutomatic } from "../../router/selection.ts";
import { type NextStep, nextStepOf, routeAfterStep, taskAfterStep } from "../../router/step-up.ts";
import { handAgentsOn, withdrawTurn } from "../../store/handovers.ts";
import { latestTurns, recordTurn, replaceOpenTask } from "../../store/turns.ts";
import { type Context, forModel } from "../../turn/context.ts";
import { gatherFacts } from "../../turn/gather.ts";
import { syncMeter } from "../../turn/meter.ts";
import { decisionAfter } from "../refusal.ts";
import type { RunningTurn, ThreadAction, ThreadState } from "./thread/state.ts";

/** Asked again as the turn goes on, because the user can pin or choose a pair at any time. */
export async function findStep(
  opened: Context,
  { id, pursuesGoal }: ThreadState,
  turn: RunningTurn,
): Promise<NextStep | undefined> {
  const context = await forModel(opened, turn.pair.model);
  if (!context) return undefined;
  // A goal is decided once for all its turns. Typed text adds a decision that is only advice.
  const recent = latestTurns(context.store, id, RECENT_TURNS);
  const own = recent.filter(({ turnId }) => turnId === turn.id);
  const decision = (pursuesGoal ? recent : own).find(({ applied }) => applied);
  if (!decision || !own.every(isAutomatic)) return undefined;
  const known = { sessionId: id, kind: "prompt", guarded: true, mayClassify: false } as const;
  const facts = gatherFacts(context, known, syncMeter(context, true));
  return nextStepOf({ ...decision, pair: turn.pair }, facts);
}

/** Records a change of pair within what the user sees as one turn. */
export function continueTurn(
  { store }: Context,
  sessionId: string,
  { from, to, change, ran }: Extract<ThreadAction, { type: "continueTurn" }>,
): void {
  const ended = { sessionId, turnId: from };
  const isStep = change.reason in STEP_REASONS;
  store.transaction(() => {
    const recent = latestTurns(store, sessionId, RECENT_TURNS);
    const [latest] = recent;
    if (!latest || (latest.turnId !== from && !isStep)) return;
    const running = (isStep && recent.find(({ applied }) => applied)) || latest;
    const route = isStep ? routeAfterStep(running) : running.route;
    const decision = decisionAfter({ ...running, route, openTask: latest.openTask }, change);
    const continues = ran ? from : latest.continues;
    const next = { sessionId, turnId: to };
    recordTurn(store, next, decision, true, continues);
    if (isStep) replaceOpenTask(store, next, taskAfterStep(decision));
    handAgentsOn(store, ended, to);
    if (!ran) withdrawTurn(store, ended);
  });
}
