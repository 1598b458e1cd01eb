import type { Message, ServerNotifications } from "../../../codex/app-server/protocol.ts";
import { NO_LONGER_WAITS } from "../../usage-limit.ts";
import {
  answerHeldPrompt,
  onCompactReply,
  onWeighed,
  receive,
  waitsForCompaction,
  watchOwnCompaction,
  watchTurnEnd,
} from "./compaction.ts";
import { watchIdleGoal } from "./goal.ts";
import {
  endCounting,
  enforceLimit,
  isOverLimit,
  noteRequest,
  onStanding,
  waitsForStop,
  watchSpending,
} from "./limit.ts";
import { onPickReply, PICK_REQUESTS, SETTINGS_NOTIFICATIONS } from "./picks.ts";
import { onQueueListed, QUEUE_REQUESTS, releaseQueue, startQueued } from "./queue.ts";
import { onReloadNotification, onReloadReply, watchBackstop } from "./reload.ts";
import { endWait, interceptInWait, onResetDue, onResumePlanned, watchUsageLimit } from "./reset.ts";
import { onRestartReply, onRestartTurn, watchRefusals } from "./restart.ts";
import { beginTurn, mustWaitForTurn, TURN_REQUESTS, watchProgress } from "./running.ts";
import { isOwnId, tellUser, toClient, toServer } from "./send.ts";
import { onConfigured, onDecided, onStartReply, START_REQUESTS, showPlaceholder } from "./start.ts";
import {
  type NotificationHandlers,
  type Request,
  type Step,
  type ThreadEvent,
  type ThreadState,
  type TurnWatcher,
  WITHHOLD,
} from "./state.ts";
import { onRaiseReply, onStepFound, onStopReply, watchForStep, watchStop } from "./step-up.ts";
import { watchWork } from "./work.ts";

/** The relay's one rule for a thread: its next state, and what to do. It has no effects. */
export function advance(before: ThreadState, event: ThreadEvent): Step {
  // Handlers may assign to the thread's and the turn's fields, but replace anything deeper.
  const thread = { ...before, turn: before.turn && { ...before.turn } };
  const step: Step = { thread, actions: [] };
  apply(step, event);
  if (thread.closing || (isOverLimit(thread) && thread.resume?.shownAs))
    endWait(step, "interrupted");
  enforceLimit(step, before);
  admitWaiting(step);
  return step;
}

/** In order. One that withholds a notification hides it from those after it too. */
const TURN_WATCHERS: TurnWatcher[] = [
  watchOwnCompaction,
  watchBackstop,
  watchStop,
  watchUsageLimit,
  watchRefusals,
  watchProgress,
  watchWork,
  watchSpending,
  watchIdleGoal,
  watchForStep,
  watchTurnEnd,
];

const THREAD_NOTIFICATIONS: NotificationHandlers<unknown> = {
  ...SETTINGS_NOTIFICATIONS,
  "turn/started"(step, { turn }) {
    if (step.thread.phase.name === "restarting") return onRestartTurn(step, turn.id);
    if (step.thread.resume?.shownAs) tellUser(step, NO_LONGER_WAITS);
    endWait(step, "completed");
    beginTurn(step, turn.id);
    if (step.thread.turn) step.thread.turn.startedAs = turn.id;
    return step.thread.turn?.shownAs && step.thread.turn.id === turn.id ? WITHHOLD : undefined;
  },
  "thread/closed"(step) {
    endWait(step, "completed");
    releaseQueue(step);
    step.actions.push({ type: "forget" });
  },
};

/** All other notifications pass unparsed. */
export const READ_NOTIFICATIONS = new Set(
  [THREAD_NOTIFICATIONS, ...TURN_WATCHERS].flatMap((handlers) => Object.keys(handlers)),
);

const REQUESTS = new Map(
  Object.entries({
    ...START_REQUESTS,
    ...TURN_REQUESTS,
    ...PICK_REQUESTS,
    ...QUEUE_REQUESTS,
    "thread/compact/start": endCounting,
    "thread/shellCommand": endCounting,
  }),
);

function apply(step: Step, event: ThreadEvent): unknown {
  const { thread, actions } = step;
  const hurry = (): unknown => thread.phase.name === "deciding" && actions.push({ type: "hurry" });
  switch (event.type) {
    case "request":
      receive(step, event.message);
      return event.message.method === "turn/interrupt" && hurry();
    case "reply":
      return onReply(step, event.message);
    case "notification":
      return onNotification(step, event);
    case "decided":
      return onDecided(step, event.routing);
    case "weighed":
      return onWeighed(step, event.pays);
    case "stepFound":
      return onStepFound(step, event.turnId, event.next);
    case "held":
      return thread.history.tokens === 0 && Object.assign(thread, { earlyHold: event.pair });
    case "opened":
      return Object.assign(thread, { pair: event.pair }, event.picked && { usual: event.pair });
    case "learned":
      return Object.assign(thread, event.facts, { usual: thread.usual ?? event.facts.usual });
    case "slowDecision":
      if (thread.compaction) answerHeldPrompt(step, event.requestId, event.placeholderTurn);
      return showPlaceholder(step, event.requestId, event.placeholderTurn);
    case "slowRecording":
      return thread.turn?.id === event.turnId && Object.assign(thread.turn, { recorded: true });
    case "budgetOpened":
      return Object.assign(thread, { spending: { level: "under", stopped: [] } });
    case "standing":
      return onStanding(step, event.standing);
    case "child":
      thread.children = { ...thread.children, [event.childId]: event.turnId };
      return undefined;
    case "childRequest":
      return noteRequest(step, { model: event.model, usage: event.usage });
    case "resumePlanned":
      return onResumePlanned(step, event);
    case "resetDue":
      return onResetDue(step, event.turnId);
    case "closing":
      thread.closing = true;
      return hurry();
  }
}

function onReply(step: Step, reply: Message): void {
  const { thread } = step;
  const { phase } = thread;
  if (phase.name === "starting" && reply.id === phase.start.request.id) {
    onStartReply(step, phase, reply);
    return;
  }
  if (phase.name === "configuring" && reply.id === phase.requestId)
    onConfigured(step, phase, reply);
  if (phase.name === "restarting" && reply.id === phase.requestId)
    onRestartReply(step, phase, reply);
  if (phase.name === "reloading" && reply.id === phase.request.id)
    onReloadReply(step, phase, reply);
  if (phase.name === "raising" && reply.id === phase.requestId) onRaiseReply(step, phase, reply);
  if (phase.name === "stopping" && reply.id === phase.requestId) onStopReply(step, reply);
  onCompactReply(step, reply);
  const asked = thread.unanswered.find(({ id }) => id === reply.id);
  thread.unanswered = thread.unanswered.filter((other) => other !== asked);
  if (asked?.method === "thread/settings/update") onPickReply(step, asked, reply);
  if (asked?.method === "thread/queue/list") onQueueListed(step, reply);
  else if (!isOwnId(reply.id)) toClient(step, reply);
}

function onNotification(step: Step, event: { message: Message; at: number }): void {
  const { method, params } = event.message;
  const { phase, turn } = step.thread;
  if (phase.name === "reloading") {
    onReloadNotification(step, phase, event.message);
    return;
  }
  const name = method as keyof TurnWatcher;
  if (name === "thread/tokenUsage/updated" && isRepeatedCount(step.thread, params as never)) {
    toClient(step, event.message);
    return;
  }
  const withheld =
    THREAD_NOTIFICATIONS[name]?.(step, params as never, event) === WITHHOLD ||
    (turn &&
      TURN_WATCHERS.some(
        (watcher) => watcher[name]?.({ ...step, turn }, params as never, event) === WITHHOLD,
      ));
  if (!withheld) toClient(step, event.message);
}

/** Codex repeats its last count whenever the rate limits change, as at a refused request. */
function isRepeatedCount(
  thread: ThreadState,
  { tokenUsage: { last, total } }: ServerNotifications["thread/tokenUsage/updated"],
): boolean {
  const before = thread.totalTokens;
  thread.totalTokens = total?.totalTokens;
  return !!before && before === thread.totalTokens && last.inputTokens > 0;
}

/** The client's requests go on in the order in which they came, and then its queued prompts. */
function admitWaiting(step: Step): void {
  const { thread } = step;
  for (let [next] = thread.waiting; next && !mustWait(thread, next); [next] = thread.waiting) {
    // A prompt that was queued before a compaction would be running by now.
    if (next.method === "turn/start" && !thread.heldPlaceholder && startQueued(step)) continue;
    thread.waiting = thread.waiting.slice(1);
    if (!isHandled(step, next)) toServer(step, next);
  }
  if (thread.closing || thread.pursuesGoal) releaseQueue(step);
  else if (thread.waiting.length === 0 && !isBusy(thread) && !thread.compaction) startQueued(step);
}

// Codex has its own words for a request that is malformed.
function isHandled(step: Step, request: Request): boolean {
  try {
    return (
      interceptInWait(step, request) ||
      REQUESTS.get(request.method)?.(step, request as never) === true
    );
  } catch {
    return false;
  }
}

// A turn is decided only once Codex has accepted or refused the pair that the user picked.
const isBusy = ({ phase, unanswered }: ThreadState): boolean =>
  phase.name !== "passing" || unanswered.some(({ method }) => method === "thread/settings/update");

const mustWait = (thread: ThreadState, request: Request): boolean =>
  isBusy(thread) ||
  [waitsForCompaction, waitsForStop, mustWaitForTurn].some((waits) => waits(thread, request));
