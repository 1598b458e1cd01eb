import {
  isContinuation,
  type Message,
  pairAfter,
  promptOf,
  type StartResult,
  type TurnParams,
  turnNotification,
  wireTurn,
  withPair,
} from "../../../codex/app-server/protocol.ts";
import { completePair } from "../../../domain/catalog.ts";
import { UNROUTED } from "../../../turn/notice.ts";
import { REVIEW_PROMPT } from "../../route-turn.ts";
import { beginWork } from "./limit.ts";
import { applySettings, takeTurnSettings } from "./picks.ts";
import { beginTurn, noteSteering } from "./running.ts";
import { isOwnId, ownRequest, tellUser, toClient, toServer } from "./send.ts";
import type { Phase, Request, RequestHandlers, Routing, Start, Step } from "./state.ts";

// From a request that starts a turn, through its decision, to Codex's reply.

export const START_REQUESTS: RequestHandlers = {
  "turn/start"(step, request) {
    // During a turn this request only steers it, which is the prompt hook's affair.
    noteSteering(step, request);
    if (step.thread.turn) return false;
    takeTurnSettings(step, request.params);
    if (!isContinuation(request.params)) return startPrompt(step, request);
    beginWork(step, undefined);
    return false;
  },
  "review/start": (step, request) =>
    decide(step, { kind: "review", request }, request.params.target.instructions ?? REVIEW_PROMPT),
  "thread/goal/set"(step, request) {
    const { objective, status } = request.params;
    const starts = status ? status === "active" : !!objective;
    return starts && decide(step, { kind: "goal", request }, objective ?? "continue");
  },
};

export function startPrompt(
  step: Step,
  request: Request<TurnParams>,
  known: Pick<Start, "queued" | "placeholderTurn" | "shownAs"> = {},
): true {
  const { planning, pursuesGoal, inUi, heldPlaceholder: held } = step.thread;
  const placeholderTurn = held?.requestId === request.id ? held?.id : undefined;
  step.thread.heldPlaceholder = undefined;
  const kind = planning ? "plan" : pursuesGoal ? "goal" : "prompt";
  decide(step, { kind, request, placeholderTurn, ...known }, promptOf(request.params));
  if (inUi && !known.queued) step.actions.push({ type: "timeDecision", requestId: request.id });
  return true;
}

/** The UI draws nothing and takes no keys until `turn/start` is answered, so it is answered early. */
export function showPlaceholder(step: Step, id: Message["id"], placeholderTurn: string): void {
  const { thread } = step;
  const { phase } = thread;
  if (phase.name !== "deciding" || phase.start.request.id !== id || phase.start.placeholderTurn)
    return;
  thread.phase = { ...phase, start: { ...phase.start, placeholderTurn } };
  const turn = wireTurn(placeholderTurn, "inProgress");
  toClient(step, { id, result: { turn } });
  toClient(step, turnNotification(thread.id, turn));
}

export function onDecided(step: Step, routing: Routing): void {
  const { thread, actions } = step;
  if (thread.phase.name !== "deciding") return;
  const { start } = thread.phase;
  thread.usual ??= routing.usual;
  if (thread.turn && isTyped(start)) {
    // Codex has begun a turn by itself, which this prompt would only steer.
    actions.push({ type: "dropDecision" });
    if (!start.queued || !isOwnId(start.request.id)) send(step, start, {});
    else Object.assign(thread, { phase: PASSING, queue: [start.queued, ...thread.queue] });
  } else if (routing.change && !isTyped(start)) {
    const update = ownRequest(step, "thread/settings/update", routing.change);
    thread.phase = { name: "configuring", start, routing, requestId: update.id };
    toServer(step, update);
  } else send(step, start, routing);
}

export function onConfigured(step: Step, phase: InPhase<"configuring">, { error }: Message): void {
  if (error) step.actions.push({ type: "dropDecision" });
  send(step, phase.start, error ? { failure: `${UNROUTED}. ${error.message}` } : phase.routing);
}

export function onStartReply(step: Step, phase: InPhase<"starting">, reply: Message): void {
  const { thread, actions } = step;
  const { start, routing } = phase;
  const { placeholderTurn, queued, request } = start;
  const { turn, reviewThreadId = thread.id } = (reply.result ?? {}) as StartResult;
  if (reply.error) {
    actions.push({ type: "dropDecision" });
    const { message } = reply.error;
    if (placeholderTurn) {
      toClient(step, turnNotification(thread.id, wireTurn(placeholderTurn, "failed", message)));
    }
    if (queued) Object.assign(thread, { queue: [queued, ...thread.queue], queueStopped: true });
    if (queued && isOwnId(request.id))
      tellUser(step, `TokenX: a queued prompt did not start: ${message}`);
  } else if (!turn) {
    if (!phase.hasBegun) thread.goalRouting = routing;
  } else if (reviewThreadId !== thread.id) {
    actions.push({ type: "commit", turnId: turn.id, hold: undefined });
  } else if (!phase.hasBegun) beginTurn(step, turn.id);
  // A review's `turn/started` has another id than the rest of its events.
  else if (thread.turn) thread.turn.id = turn.id;
  thread.phase = PASSING;
  if (!placeholderTurn && !isOwnId(request.id)) toClient(step, reply);
}

export type InPhase<Name> = Extract<Phase, { name: Name }>;

export const PASSING: Phase = { name: "passing" };

const isTyped = ({ request }: Start): boolean => request.method === "turn/start";

function decide(step: Step, start: Start, prompt: string | undefined): true {
  const { thread, actions } = step;
  // A prompt from the queue was typed before the user could know of a limit.
  beginWork(step, prompt, !start.queued || !isOwnId(start.request.id));
  thread.phase = { name: "deciding", start };
  actions.push({ type: "decide", question: { kind: start.kind, prompt, isTyped: isTyped(start) } });
  if (thread.closing || thread.waiting.some(({ method }) => method === "turn/interrupt")) {
    actions.push({ type: "hurry" });
  }
  return true;
}

function send(step: Step, start: Start, routing: Routing): void {
  const { thread } = step;
  const { change, decided, notice } = routing;
  const request = isTyped(start) ? routed(step, start.request, routing) : start.request;
  if (change) applySettings(thread, change);
  if (decided) Object.assign(thread, { keepsPair: decided.keepsPair, earlyHold: undefined });
  thread.phase = { name: "starting", start, routing, hasBegun: false };
  tellUser(step, notice);
  toServer(step, request);
}

function routed({ thread }: Step, request: Request, routing: Routing): Request {
  const { advertisement } = routing;
  const asked = request.params as TurnParams;
  // An editor may repeat a pair that TokenX had set, long after the thread has left it.
  const isStale = routing.usual && pairAfter(thread.pair, asked).model !== thread.pair.model;
  const change = routing.change ?? (isStale && completePair(thread.pair, thread.catalog));
  if (!change) return request;
  const params = { ...withPair(asked, change), ...change };
  if (advertisement) {
    const tokenx = { kind: "application", value: advertisement };
    params.additionalContext = { ...asked.additionalContext, tokenx };
  }
  return { ...request, params };
}
