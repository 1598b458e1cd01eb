import type { Message, QueuedPrompt, QueuePage } from "../../../codex/app-server/protocol.ts";
import { ownId, ownRequest, toClient, toServer } from "./send.ts";
import { startPrompt } from "./start.ts";
import type { Request, RequestHandlers, Step } from "./state.ts";

// Codex starts a queued prompt the moment that a turn ends, which leaves no time to route it.
// So the relay keeps the queue. A request about any other queued prompt is Codex's to answer.

export const QUEUE_REQUESTS: RequestHandlers = {
  "thread/queue/add"(step, request) {
    const { ephemeral, closing, pursuesGoal, queue } = step.thread;
    const { input, clientUserMessageId, responsesapiClientMetadata = null } = request.params;
    const isValid = Array.isArray(input) && input.length > 0 && !!clientUserMessageId;
    if (ephemeral || closing || pursuesGoal || !isValid) return false;
    const added = { id: ownId(step), input, clientUserMessageId, responsesapiClientMetadata };
    return answer(step, request, [...queue, added], { queuedSubmission: added });
  },
  "thread/queue/update"(step, request) {
    const { threadId, queuedSubmissionId, ...changes } = request.params;
    const old = find(step, queuedSubmissionId);
    if (!old) return false;
    const queuedSubmission = { ...old, ...changes };
    const queue = step.thread.queue.map((prompt) => (prompt === old ? queuedSubmission : prompt));
    return answer(step, request, queue, { queuedSubmission });
  },
  "thread/queue/delete"(step, request) {
    const old = find(step, request.params.queuedSubmissionId);
    return old && answer(step, request, without(step, old), { deleted: true });
  },
  "thread/queue/reorder"(step, request) {
    const ids = new Set(request.params.queuedSubmissionIds);
    const queue = [...ids].flatMap((id) => find(step, id) ?? []);
    const isWhole = queue.length > 0 && queue.length === step.thread.queue.length;
    return isWhole && answer(step, request, queue, {});
  },
  "thread/queue/list"({ thread }, { id }) {
    thread.unanswered = [...thread.unanswered, { id, method: "thread/queue/list" }];
    return false;
  },
  "thread/queue/start"(step, { id, params: { queuedSubmissionId } }) {
    const prompt = queuedSubmissionId ? find(step, queuedSubmissionId) : step.thread.queue[0];
    return prompt && !step.thread.turn && start(step, prompt, id);
  },
  "thread/unsubscribe": (step) => void releaseQueue(step),
  "thread/archive": (step) => void releaseQueue(step),
};

export function onQueueListed(step: Step, reply: Message): void {
  const page = reply.result as QueuePage | undefined;
  if (!page || page.nextCursor) toClient(step, reply);
  else
    toClient(step, { ...reply, result: { ...page, data: [...page.data, ...step.thread.queue] } });
}

export function startQueued(step: Step): boolean {
  const { turn, queueStopped, queue, resume } = step.thread;
  return !!queue[0] && !turn && !resume && !queueStopped && start(step, queue[0]);
}

/** Codex's own queue outlives the relay, and gets a word in between a goal's turns. */
export function releaseQueue(step: Step): void {
  for (const { id, ...prompt } of step.thread.queue) {
    toServer(step, ownRequest(step, "thread/queue/add", prompt));
  }
  step.thread.queue = [];
}

const find = ({ thread }: Step, id: string): QueuedPrompt | undefined =>
  thread.queue.find((prompt) => prompt.id === id);

const without = ({ thread }: Step, gone: QueuedPrompt): QueuedPrompt[] =>
  thread.queue.filter((prompt) => prompt !== gone);

function start(step: Step, queued: QueuedPrompt, replyTo?: Message["id"]): true {
  const { id, ...prompt } = queued;
  const request = ownRequest(step, "turn/start", { ...prompt, turnTrigger: "queue" });
  setQueue(step, without(step, queued));
  return startPrompt(step, { ...request, id: replyTo ?? request.id }, { queued });
}

function answer(step: Step, { id }: Request, queue: QueuedPrompt[], result: object): true {
  toClient(step, { id, result });
  setQueue(step, queue);
  return true;
}

function setQueue(step: Step, queue: QueuedPrompt[]): void {
  step.thread.queue = queue;
  toClient(step, { method: "thread/queue/changed", params: { threadId: step.thread.id } });
}
