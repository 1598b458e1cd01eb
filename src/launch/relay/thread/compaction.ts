import { type Message, turnNotification, wireTurn } from "../../../codex/app-server/protocol.ts";
import { COMPACTION_REFUSED } from "../../backstop.ts";
import { isProvidersFault } from "../../refusal.ts";
import { isOverLimit } from "./limit.ts";
import { ownRequest, tellUser, toClient, toServer } from "./send.ts";
import { type Request, type Step, type ThreadState, type TurnWatcher, WITHHOLD } from "./state.ts";

// From the end of a turn, through the weighing, to the end of the relay's own compaction.

export const watchTurnEnd: TurnWatcher = {
  "turn/completed"({ thread, turn, actions }, { turn: { status } }) {
    // A goal's next turn starts at once, and the UI is about to ask what to do with a plan.
    const isOpenEnded = thread.pursuesGoal || thread.planning || turn.start?.kind !== "prompt";
    if (status !== "completed" || isOpenEnded || thread.ephemeral || thread.closing) return;
    thread.compaction = {};
    actions.push({ type: "weighCompaction" });
  },
};

export function onWeighed(step: Step, pays: boolean): void {
  const { thread } = step;
  // The request would end a turn that Codex has begun by itself.
  const isFree = !thread.turn && !thread.closing && thread.phase.name === "passing";
  const request =
    pays && isFree && !isOverLimit(thread)
      ? ownRequest(step, "thread/compact/start", {})
      : undefined;
  thread.compaction = request && { requestId: request.id };
  if (!request) return;
  const size = Math.round(thread.history.tokens / 1000);
  tellUser(
    step,
    `TokenX: compacting ${size}K tokens of context, which costs less than carrying them.`,
  );
  toServer(step, request);
}

export function onCompactReply({ thread }: Step, { id, error }: Message): void {
  if (error && id === thread.compaction?.requestId) thread.compaction = undefined;
}

/** A failure of our own compaction costs the user one line, and the client sees a turn that ended well. */
export const watchOwnCompaction: TurnWatcher = {
  "thread/status/changed": ({ thread }, { status }) =>
    isCompacting(thread) && status.type === "systemError" ? WITHHOLD : undefined,
  error: ({ thread }) => (isCompacting(thread) ? WITHHOLD : undefined),
  "turn/completed"(step, { turn }, { message }) {
    const { thread, actions } = step;
    if (!isCompacting(thread)) return undefined;
    Object.assign(thread, { compaction: undefined, turn: undefined });
    if (turn.error) {
      tellUser(step, "TokenX: the compaction failed, so the thread stays as it was.");
      if (isProvidersFault(turn.error))
        actions.push({ type: "pause", refusals: [COMPACTION_REFUSED] });
      const params = { threadId: thread.id, status: { type: "idle" } };
      toClient(step, { method: "thread/status/changed", params });
    }
    const ended = turn.error
      ? turnNotification(thread.id, wireTurn(turn.id, "completed"))
      : message;
    // The UI's spinner goes on for a prompt that has waited.
    const held = thread.heldPlaceholder?.id;
    toClient(step, held ? turnNotification(thread.id, wireTurn(held, "inProgress")) : ended);
    return WITHHOLD;
  },
};

const STARTS_TURN = ["turn/start", "review/start", "thread/goal/set", "thread/queue/start"];

/** Codex refuses a turn during a compaction. */
export const waitsForCompaction = ({ compaction }: ThreadState, { method }: Request): boolean =>
  !!compaction && STARTS_TURN.includes(method);

/** Queues a request. Esc ends a compaction at once, even behind a prompt that is waiting for it. */
export function receive(step: Step, request: Request): void {
  const { thread, actions } = step;
  const { turn, waiting, heldPlaceholder, inUi } = thread;
  const isBehindPrompt = isCompacting(thread) && waiting.length > 0;
  if (request.method === "turn/interrupt" && isBehindPrompt && turn) {
    toServer(
      step,
      heldPlaceholder ? ownRequest(step, "turn/interrupt", { turnId: turn.id }) : request,
    );
    const params = { ...request.params, turnId: heldPlaceholder?.id };
    if (heldPlaceholder) thread.waiting = [...waiting, { ...request, params }];
    return;
  }
  thread.waiting = [...waiting, request];
  if (request.method === "turn/start" && thread.compaction && inUi) {
    actions.push({ type: "timeDecision", requestId: request.id });
  }
}

/** The UI takes no keys until its `turn/start` is answered. */
export function answerHeldPrompt(step: Step, requestId: Message["id"], id: string): void {
  const { thread } = step;
  if (thread.heldPlaceholder || !thread.waiting.some((request) => request.id === requestId)) return;
  thread.heldPlaceholder = { requestId, id };
  toClient(step, { id: requestId, result: { turn: wireTurn(id, "inProgress") } });
}

const isCompacting = ({ compaction }: ThreadState): boolean => !!compaction?.requestId;
