import type {
  Message,
  ReviewParams,
  StartResult,
  TurnFailure,
  TurnParams,
} from "../../../codex/app-server/protocol.ts";
import { type Recovery, recoveryFrom } from "../../refusal.ts";
import { applySettings } from "./picks.ts";
import { afterHooks } from "./running.ts";
import { ownRequest, tellUser, toClient, toServer } from "./send.ts";
import { type InPhase, PASSING } from "./start.ts";
import {
  type Restart,
  type RunningTurn,
  type Step,
  type TurnStep,
  type TurnWatcher,
  WITHHOLD,
} from "./state.ts";

/** In the phase `passing`, goes on with an ended turn's work on another pair. The client sees one turn throughout. */
export function restartTurn(step: TurnStep, change: Restart): void {
  const { thread, turn } = step;
  const { pair } = change;
  const { method, params } = turn.start?.request ?? {};
  const note = change.note && { tokenx_step: { kind: "application", value: change.note } };
  afterHooks(step);
  tellUser(step, change.notice);
  if (method === "review/start") toServer(step, ownRequest(step, "thread/settings/update", pair));
  const request =
    method === "review/start"
      ? ownRequest(step, method, params as ReviewParams)
      : ownRequest(step, "turn/start", {
          ...restOfTurn(turn),
          ...pair,
          ...(note && { additionalContext: note }),
        });
  applySettings(thread, pair);
  thread.phase = { name: "restarting", requestId: request.id, ended: turn, change };
  thread.turn = undefined;
  toServer(step, request);
}

export function onRestartReply(step: Step, phase: InPhase<"restarting">, reply: Message): void {
  const { turn } = (reply.result ?? {}) as StartResult;
  if (turn) {
    onRestartTurn(step, turn.id, true);
    return;
  }
  // The client still waits for the end of its turn, and hears of the first failure.
  step.thread.phase = PASSING;
  for (const message of phase.ended.withheld) toClient(step, message);
}

/** Takes the new turn's id from the reply or from `turn/started`, whichever comes first. */
export function onRestartTurn(step: Step, id: string, isReply = false): unknown {
  const { thread, actions } = step;
  if (thread.phase.name !== "restarting") return undefined;
  const { ended, change } = thread.phase;
  if (ended.start?.kind === "review" && !isReply) return undefined;
  const shownAs = ended.shownAs ?? ended.id;
  thread.phase = PASSING;
  thread.lastParts = { ...thread.lastParts, [shownAs]: id };
  thread.turn = {
    ...ended,
    id,
    shownAs,
    startedAs: id,
    pair: change.pair,
    answered: false,
    blockedGoal: false,
    compacting: false,
    recovery: undefined,
    nextStep: undefined,
    withheld: [],
  };
  actions.push({ type: "continueTurn", from: ended.id, to: id, change, ran: ended.answered });
  if (ended.blockedGoal) toServer(step, ownRequest(step, "thread/goal/set", { status: "active" }));
  return WITHHOLD;
}

/** Hides the failure of a pair that TokenX chose, and restarts the turn once Codex has ended it. */
export const watchRefusals: TurnWatcher = {
  "thread/goal/updated"({ turn }, { goal }) {
    turn.blockedGoal = goal.status === "blocked";
  },
  // This comes just before the error that explains it.
  "thread/status/changed": (step, { status }, { message }) =>
    status.type === "systemError" ? withhold(step, message) : undefined,
  error(step, { error, willRetry }, { message }) {
    if (willRetry) return undefined;
    step.turn.recovery = recoveryOf(step, error);
    return step.turn.recovery ? withhold(step, message) : releaseWithheld(step);
  },
  "item/started": (step, { item }, { message }) => hideReviewItem(step, item.type, message),
  "item/completed": (step, { item }, { message }) => hideReviewItem(step, item.type, message),
  "turn/completed"(step, { turn: { status, error } }, { message }) {
    const { turn } = step;
    const recovery = status === "failed" && error ? recoveryOf(step, error) : undefined;
    if (!recovery) return releaseWithheld(step);
    turn.fallbacks = recovery.fallbacks;
    turn.refusals = [...turn.refusals, recovery.refusal];
    withhold(step, message);
    restartTurn(step, recovery);
    return WITHHOLD;
  },
};

function recoveryOf({ thread, turn }: TurnStep, failure: TurnFailure): Recovery | undefined {
  // A review can only begin again, which would repeat its commands.
  const wouldRepeat = turn.start?.kind === "review" && turn.answered;
  // The user has stopped this turn, or is starting a review or a goal in its place.
  const isGivenUp = turn.interrupted || thread.phase.name !== "passing";
  return isGivenUp || wouldRepeat ? undefined : recoveryFrom(failure, turn);
}

/** With no input a turn goes on from the history, which may lack a prompt that failed early. */
function restOfTurn({ start, recorded, answered }: RunningTurn): Omit<TurnParams, "threadId"> {
  if (start?.request.method !== "turn/start") return { input: [] };
  const { input, outputSchema, serviceTierForTurn } = start.request.params as TurnParams;
  return { input: recorded || answered ? [] : input, outputSchema, serviceTierForTurn };
}

/** A failed review says that it has ended, and its second try that it begins. */
function hideReviewItem(step: TurnStep, type: string, message: Message): unknown {
  const { start, recovery, shownAs } = step.turn;
  if (start?.kind !== "review") return undefined;
  if (recovery) return withhold(step, message);
  return shownAs && ["enteredReviewMode", "userMessage"].includes(type) ? WITHHOLD : undefined;
}

export function withhold({ turn }: TurnStep, message: Message): typeof WITHHOLD {
  turn.withheld = [...turn.withheld, message];
  return WITHHOLD;
}

export function releaseWithheld(step: TurnStep): void {
  for (const message of step.turn.withheld) toClient(step, message);
  step.turn.withheld = [];
}
