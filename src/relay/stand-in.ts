import { randomUUID } from "node:crypto";
import { type Message, turnNotification, UI_CLIENT, wireTurn } from "../codex/protocol.ts";
import type { Handlers, Verdict } from "./channel.ts";
import type { Session, Thread } from "./threads.ts";

/** A turn that the UI is shown while the real one waits for its decision. */
export interface StandIn {
  id: string;
  /** Undefined if the real turn never started. */
  realId: Promise<string | undefined>;
}

/** A decision that takes longer than this is waiting for a model. */
const PATIENCE_MS = 150;

/**
 * The UI draws nothing and takes no keys until `turn/start` is answered. So a slow decision is
 * answered early with a stand-in, which Esc can stop and which the real turn then replaces.
 */
export async function keepUiAlive(
  session: Session,
  thread: Thread,
  requestId: Message["id"],
  deciding: Promise<Verdict>,
): Promise<Verdict> {
  if (session.client !== UI_CLIENT) return deciding;
  const signal = thread.deciding?.signal;
  let shown: string | undefined;
  let started: (realId: string | undefined) => void;
  const timer = setTimeout(() => {
    shown = randomUUID();
    const realId = new Promise<string | undefined>((resolve) => {
      started = resolve;
    });
    thread.standIn = { id: shown, realId };
    const turn = wireTurn(shown, "inProgress");
    session.send({ id: requestId, result: { turn } });
    session.send(turnNotification(thread.id, turn));
  }, PATIENCE_MS);
  const verdict = await deciding.finally(() => clearTimeout(timer));
  const id = shown;
  if (!id) return verdict;

  const onReply = (reply: Pick<Message, "result" | "error">): void => {
    verdict.onReply?.(reply);
    started((reply.result as { turn: { id: string } } | undefined)?.turn.id);
    if (!reply.error) return;
    const turn = signal?.aborted
      ? wireTurn(id, "interrupted")
      : wireTurn(id, "failed", reply.error.message);
    session.send(turnNotification(thread.id, turn));
  };
  if (!signal?.aborted) return { ...verdict, answered: true, onReply };
  onReply({ error: { message: "Interrupted." } });
  return { withheld: true };
}

/** Handlers that pass what the UI asks of a stand-in to the real turn. */
export function followStandIns(session: Session): Handlers["requests"] {
  const standInOf = (threadId: string, turnId: string): StandIn | undefined => {
    const standIn = session.threads.get(threadId)?.standIn;
    return standIn?.id === turnId ? standIn : undefined;
  };
  return {
    async "turn/interrupt"(params: { threadId: string; turnId: string }, id) {
      const standIn = standInOf(params.threadId, params.turnId);
      if (!standIn) return undefined;
      const turnId = await standIn.realId;
      if (turnId) return { params: { ...params, turnId } };
      session.send({ id, result: {} });
      return { withheld: true };
    },
    async "turn/steer"(params: { threadId: string; expectedTurnId: string }) {
      const expectedTurnId = await standInOf(params.threadId, params.expectedTurnId)?.realId;
      return expectedTurnId ? { params: { ...params, expectedTurnId } } : undefined;
    },
  };
}
