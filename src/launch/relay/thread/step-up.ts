import type { Message } from "../../../codex/app-server/protocol.ts";
import { formatPair } from "../../../domain/pairs.ts";
import { reasonSentence } from "../../../domain/reasons.ts";
import type { NextStep } from "../../../router/step-up.ts";
import { evidenceIn, isNearEvidence, workAfterStep } from "../../../router/turn-work.ts";
import { isOverLimit } from "./limit.ts";
import { applySettings } from "./picks.ts";
import { releaseWithheld, restartTurn, withhold } from "./restart.ts";
import { ownRequest, tellUser, toClient, toServer } from "./send.ts";
import { type InPhase, PASSING } from "./start.ts";
import {
  type Restart,
  type RunningTurn,
  type Step,
  type ThreadState,
  type TurnStep,
  type TurnWatcher,
  WITHHOLD,
} from "./state.ts";

// An effort is raised in place. Another model needs an interrupt between two requests, and a restart.

export const watchForStep: TurnWatcher = {
  "item/completed"(step, { item }) {
    // The user's words may have pinned or chosen a pair.
    if (item.type === "userMessage") step.turn.nextStep = undefined;
    else stepUp(step, false);
  },
  // Codex sends this once a request's tool results are all in the history.
  "thread/tokenUsage/updated"(step) {
    const { thread, turn, actions } = step;
    stepUp(step, canInterrupt(turn));
    turn.lastAct = undefined;
    turn.steeredFor = Math.max(0, turn.steeredFor - 1);
    const isRouted = turn.start ? turn.start.kind !== "review" : thread.pursuesGoal;
    if (isRouted && isNearEvidence(turn.work) && thread.phase.name === "passing")
      actions.push({ type: "findStep" });
  },
};

export function onStepFound({ thread }: Step, turnId: string, next: NextStep | undefined): void {
  const isPicking = thread.unanswered.some((asked) => "picked" in asked);
  if (thread.turn?.id === turnId && !isPicking) thread.turn.nextStep = next;
}

export function onRaiseReply(step: Step, phase: InPhase<"raising">, reply: Message): void {
  const { thread, actions } = step;
  const { turnId, change } = phase;
  thread.phase = PASSING;
  if (reply.error) thread.fixedEffort ??= "found";
  if ((reply.result as { status?: string } | undefined)?.status !== "applied") return;
  if (thread.turn?.id === turnId) {
    beginStep(thread.turn);
    thread.turn.pair = change.pair;
  }
  tellUser(step, change.notice);
  actions.push({ type: "continueTurn", from: turnId, to: turnId, change, ran: true });
  // The UI's footer and a goal's next turn follow only the thread's own pair.
  applySettings(thread, change.pair);
  toServer(step, ownRequest(step, "thread/settings/update", change.pair));
}

export function onStopReply(step: Step, { error }: Message): void {
  const { turn } = step.thread;
  if (!error) return;
  step.thread.phase = PASSING;
  if (turn) releaseWithheld({ ...step, turn });
}

/** Hides the end of a turn that the relay has interrupted, and goes on with it. */
export const watchStop: TurnWatcher = {
  "thread/status/changed": (step, { status }, { message }) =>
    step.thread.phase.name === "stopping" && status.type === "idle"
      ? withhold(step, message)
      : undefined,
  "turn/completed"(step, { turn: { status } }, { message }) {
    const { thread, turn } = step;
    const { phase, waiting } = thread;
    if (phase.name !== "stopping") return undefined;
    thread.phase = PASSING;
    if (status !== "interrupted") return undefined;
    const escapes = waiting.filter(({ method }) => method === "turn/interrupt");
    if (escapes.length > 0) {
      // The user wanted just this, and Codex has no turn left to interrupt.
      thread.waiting = waiting.filter((request) => !escapes.includes(request));
      for (const { id } of escapes) toClient(step, { id, result: {} });
      return undefined;
    }
    if (thread.spending && isOverLimit(thread)) {
      thread.spending = { ...thread.spending, mayHaveProcesses: true };
      return undefined;
    }
    withhold(step, message);
    beginStep(turn);
    restartTurn(step, phase.change);
    return WITHHOLD;
  },
};

/** Codex's own note of an interrupt tells the model that the user wanted it to stop. */
const GO_ON =
  "That interrupt was only a change of model or effort, not the user's. Go on with the task.";

const CANNOT_RAISE =
  "TokenX: this Codex cannot change the effort of a running turn, so a goal does not step up.";

function stepUp(step: TurnStep, mayInterrupt: boolean): void {
  const { thread, turn } = step;
  const change = changeFor(thread, turn);
  if (!change) return;
  const { model, effort } = change.pair;
  if (model === turn.pair.model && !thread.fixedEffort) {
    const request = ownRequest(step, "turn/settings/update", { turnId: turn.id, effort });
    thread.phase = { name: "raising", requestId: request.id, turnId: turn.id, change };
    toServer(step, request);
  } else if (thread.pursuesGoal) {
    // An interrupt would pause the goal.
    if (thread.fixedEffort !== "found") return;
    thread.fixedEffort = "told";
    tellUser(step, CANNOT_RAISE);
  } else if (mayInterrupt) {
    const request = ownRequest(step, "turn/interrupt", { turnId: turn.id });
    thread.phase = { name: "stopping", requestId: request.id, change: { ...change, note: GO_ON } };
    toServer(step, request);
  }
}

function changeFor({ phase }: ThreadState, turn: RunningTurn): Restart | undefined {
  const { nextStep, work, interrupted, failed, compacting, hasOwnSettings } = turn;
  if (!nextStep || hasOwnSettings || phase.name !== "passing") return undefined;
  if (interrupted || failed || compacting) return undefined;
  const reason = evidenceIn(work, nextStep.isRoutine);
  if (!reason) return undefined;
  const { pair } = nextStep;
  const notice = `TokenX: stepping up to ${formatPair(pair)}. ${reasonSentence(reason)}`;
  return { pair, reason, notice };
}

/**
 * An interrupt drops typed text that Codex has not read, an open question and a running tool call.
 * A server lives through it. After a message the turn is most likely over.
 */
const canInterrupt = ({ steeredFor, awaitsUser, openCalls, lastAct }: RunningTurn): boolean =>
  steeredFor === 0 &&
  !awaitsUser &&
  lastAct !== "message" &&
  openCalls.every(({ work }) => work && !work.isSlow && !work.edited);

/** Should the provider refuse the new pair, the turn goes back to the one that worked. */
function beginStep(turn: RunningTurn): void {
  turn.fallbacks = { pair: turn.pair, switch: turn.pair };
  turn.work = workAfterStep(turn.work);
  turn.nextStep = undefined;
}
