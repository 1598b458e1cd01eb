import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Message,
  turnNotification,
  UI_CLIENT,
  wireTurn,
} from "../../codex/app-server/protocol.ts";
import type { Handlers, Verdict } from "./channel.ts";
import type { Session, Thread } from "./threads.ts";

/** A turn that the UI is shown while the real one waits for its decision. */
export interface StandIn {
  id: string;
  /** Undefined if Codex refused the real turn. */
  realId: PromiseWithResolvers<string | undefined>;
  /** Settles once the prompt is in the thread's history. */
  recorded: PromiseWithResolvers<void>;
}

interface PromiseWithResolvers<Value> {
  promise: Promise<Value>;
  resolve(value: Value): void;
}

/** The reason for an abort that ends only the wait for the classifier. */
export const HURRY = "hurry";

/** A decision that takes longer than this is waiting for a model. */
const PATIENCE_MS = 150;
/** A slow prompt hook must not keep Esc waiting. */
const MAX_RECORDING_MS = 2_000;

/**
 * The UI draws nothing and takes no keys until `turn/start` is answered. So a slow decision is
 * answered early with a stand-in, which the real turn then replaces.
 */
export async function keepUiAlive(
  session: Session,
  thread: Thread,
  requestId: Message["id"],
  deciding: Promise<Verdict>,
): Promise<Verdict> {
  if (session.client !== UI_CLIENT) return deciding;
  thread.standIn = undefined;
  const timer = setTimeout(showStandIn, PATIENCE_MS, session, thread, requestId);
  const verdict = await deciding.finally(() => clearTimeout(timer));
  return replaceStandIn(session, thread, verdict);
}

/** Handlers that pass what the UI asks of a stand-in to the real turn. */
export function followStandIns(session: Session): Handlers["requests"] {
  const standInOf = (threadId: string, turnId: string): StandIn | undefined => {
    const standIn = session.threads.get(threadId)?.standIn;
    return standIn?.id === turnId ? standIn : undefined;
  };
  return {
    async "turn/interrupt"(params: { threadId: string; turnId: string }) {
      const standIn = standInOf(params.threadId, params.turnId);
      const turnId = await standIn?.realId.promise;
      if (!standIn || !turnId) return undefined;
      // The UI can edit no later prompt if one that it shows is missing from the history.
      await Promise.race([
        standIn.recorded.promise,
        sleep(MAX_RECORDING_MS, undefined, { ref: false }),
      ]);
      return { params: { ...params, turnId } };
    },
    async "turn/steer"(params: { threadId: string; expectedTurnId: string }) {
      const expectedTurnId = await standInOf(params.threadId, params.expectedTurnId)?.realId
        .promise;
      return expectedTurnId ? { params: { ...params, expectedTurnId } } : undefined;
    },
  };
}

function showStandIn({ send }: Session, thread: Thread, requestId: Message["id"]): void {
  thread.standIn = { id: randomUUID(), realId: withResolvers(), recorded: withResolvers() };
  const turn = wireTurn(thread.standIn.id, "inProgress");
  send({ id: requestId, result: { turn } });
  send(turnNotification(thread.id, turn));
}

function replaceStandIn({ send }: Session, { id, standIn }: Thread, verdict: Verdict): Verdict {
  if (!standIn) return verdict;
  return {
    ...verdict,
    answered: true,
    onReply(reply) {
      const { result, error } = reply;
      standIn.realId.resolve((result as { turn: { id: string } } | undefined)?.turn.id);
      if (error) send(turnNotification(id, wireTurn(standIn.id, "failed", error.message)));
      verdict.onReply?.(reply);
    },
  };
}

// Node 20 lacks `Promise.withResolvers`.
function withResolvers<Value>(): PromiseWithResolvers<Value> {
  let settle: (value: Value) => void;
  const promise = new Promise<Value>((resolve) => {
    settle = resolve;
  });
  return { promise, resolve: (value) => settle(value) };
}
