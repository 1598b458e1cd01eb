import { promptOf, type TurnParams, usageOnWire } from "../../../codex/app-server/protocol.ts";
import { historyAfter } from "../../../router/context/history.ts";
import { NO_WORK } from "../../../router/turn-work.ts";
import { UNROUTED } from "../../../turn/notice.ts";
import { GOING_ON } from "../../usage-limit.ts";
import { promptResumesGoal, resumeGoal } from "./goal.ts";
import { tellUser, toServer } from "./send.ts";
import type {
  Request,
  RequestHandlers,
  RunningTurn,
  Step,
  ThreadState,
  TurnWatcher,
} from "./state.ts";

export const newTurn = (id: string, { pair }: Pick<ThreadState, "pair">): RunningTurn => ({
  id,
  pair,
  fallbacks: {},
  answered: false,
  recorded: false,
  interrupted: false,
  failed: false,
  blockedGoal: false,
  refusals: [],
  withheld: [],
  work: NO_WORK,
  openCalls: [],
  steeredFor: 0,
  unrecordedSteers: 0,
  requests: 0,
  calledTool: false,
});

/** Codex tells of a new turn in its reply and in `turn/started`, in either order. */
export function beginTurn({ thread, actions }: Step, id: string): void {
  if (thread.turn) return;
  const starting = thread.phase.name === "starting" ? thread.phase : undefined;
  const routing = starting?.routing ?? thread.goalRouting;
  const shownAs = starting?.start.shownAs;
  const isTyped = starting?.start.request.method === "turn/start";
  const resumesGoal = isTyped && promptResumesGoal(thread);
  // After any other prompt, a later "continue" is about that one.
  if (isTyped && !resumesGoal && thread.goalStop === "paused") thread.goalStop = undefined;
  if (starting) thread.phase = { ...starting, hasBegun: true };
  thread.goalRouting = undefined;
  thread.turn = {
    ...newTurn(id, thread),
    start: starting?.start,
    fallbacks: routing?.decided?.fallbacks ?? {},
    awaitsHooks: routing && { failure: routing.failure },
    shownAs,
    resumesGoal,
  };
  if (shownAs) thread.lastParts = { ...thread.lastParts, [shownAs]: id };
  if (starting?.start.placeholderTurn) actions.push({ type: "timeRecording", turnId: id });
}

/** Passes what the client asks of a placeholder, or of a restarted turn, to the real one. */
export const TURN_REQUESTS: RequestHandlers = {
  "turn/interrupt"(step, request) {
    if (step.thread.turn) step.thread.turn.interrupted = true;
    return redirect(step, request, "turnId");
  },
  "turn/steer": (step, request) => {
    noteSteering(step, request);
    return redirect(step, request, "expectedTurnId");
  },
  "turn/settings/update"(step, request) {
    if (step.thread.turn) step.thread.turn.hasOwnSettings = true;
    return redirect(step, request, "turnId");
  },
  "thread/fork"(step, request) {
    const { lastTurnId: shown } = request.params as { lastTurnId?: string | null };
    const lastTurnId = shown && step.thread.lastParts?.[shown];
    if (lastTurnId) toServer(step, { ...request, params: { ...request.params, lastTurnId } });
    return !!lastTurnId;
  },
};

/** Codex may have begun the next request already, and then reads the text only after that one. */
export function noteSteering(
  { thread }: Step,
  { params }: Request<Pick<TurnParams, "input">>,
): void {
  if (!thread.turn) return;
  // The user has taken over from a try after the reset, so its failure is theirs to see.
  const before = thread.turn.retries ? [] : thread.said;
  Object.assign(thread.turn, { steeredFor: 2, retries: undefined });
  thread.turn.unrecordedSteers++;
  thread.said = [...before, promptOf({ threadId: thread.id, input: params.input ?? [] }) ?? ""];
}

export function mustWaitForTurn({ turn, closing }: ThreadState, request: Request): boolean {
  if (!turn || closing) return false;
  // The UI can edit no later prompt if one that it shows is missing from the history.
  const isUnrecorded = !!turn.start?.placeholderTurn && !turn.recorded;
  return !!turn.recovery || (request.method === "turn/interrupt" && isUnrecorded);
}

export const watchProgress: TurnWatcher = {
  "hook/completed"({ turn }, { run }) {
    if (turn.awaitsHooks && run.entries.some(({ text }) => text.startsWith(UNROUTED))) {
      turn.awaitsHooks = {};
    }
  },
  error({ turn }, { willRetry }) {
    turn.failed ||= !willRetry;
  },
  // A review that has failed says so in a message, which is Codex's own.
  "item/started"(step, { item }) {
    if (!NOT_FROM_MODEL.test(item.type) && !step.turn.failed) onAnswer(step);
  },
  "item/completed"({ turn }, { item }) {
    if (item.type !== "userMessage") return;
    if ((turn.recorded || turn.answered) && turn.unrecordedSteers > 0) turn.unrecordedSteers--;
    turn.recorded = true;
  },
  "thread/tokenUsage/updated"(step, { tokenUsage: { last } }, { at }) {
    // A compaction gives a count for which no request was made.
    const wasRequest = last.inputTokens > 0;
    const { thread, turn } = step;
    const row = {
      ...usageOnWire(last),
      pair: turn.pair,
      turnId: turn.shownAs ?? turn.id,
      at,
    };
    thread.history = historyAfter(
      thread.history,
      wasRequest ? row : { compactedTo: last.totalTokens, at },
    );
    if (wasRequest) onAnswer(step);
  },
  "turn/completed"(step, { turn }) {
    afterHooks(step);
    step.thread.turn = undefined;
    step.thread.queueStopped = turn.status === "interrupted";
  },
};

/** No prompt hook commits the decision of a review or a goal, or any without `tokenx install`. */
export function afterHooks(step: Step & { turn: RunningTurn }): void {
  const { thread, turn, actions } = step;
  if (!turn.awaitsHooks) return;
  tellUser(step, turn.awaitsHooks.failure);
  actions.push({ type: "commit", turnId: turn.id, hold: thread.earlyHold });
  turn.awaitsHooks = undefined;
  thread.earlyHold = undefined;
}

const NOT_FROM_MODEL = /^(userMessage|hookPrompt|contextCompaction|\w+ReviewMode)$/;

function onAnswer(step: Step & { turn: RunningTurn }): void {
  const { turn, actions } = step;
  afterHooks(step);
  if (turn.refusals.length > 0) actions.push({ type: "pause", refusals: turn.refusals });
  if (turn.retries) {
    tellUser(step, GOING_ON);
    // The user's words were for one reset.
    step.thread.said = [];
  }
  resumeGoal(step);
  Object.assign(turn, { answered: true, refusals: [], retries: undefined });
}

function redirect<Key extends string>(
  step: Step,
  request: Request<Record<Key, string>>,
  key: Key,
): boolean {
  const { turn } = step.thread;
  const named = request.params[key];
  if (!turn || !named || ![turn.shownAs, turn.start?.placeholderTurn].includes(named)) return false;
  toServer(step, { ...request, params: { ...request.params, [key]: turn.id } });
  return true;
}
