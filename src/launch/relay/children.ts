import type { Message, ServerNotifications, WireThread } from "../../codex/app-server/protocol.ts";
import { usageOnWire } from "../../codex/app-server/protocol.ts";
import type { Session, ThreadRunner } from "./session.ts";

interface FollowedChild {
  root: ThreadRunner;
  model: string;
  totalTokens?: number;
}

/** Tells a root's machine of its children's turns and requests, where it counts what they cost. */
export function followChildren({ channel, threads }: Session): (message: Message) => void {
  const children = new Map<string, Promise<FollowedChild | undefined>>();

  // No notification names a child's parent.
  async function identify(threadId: string): Promise<FollowedChild | undefined> {
    const { thread } = await channel.request<{ thread: WireThread }>("thread/read", { threadId });
    const parentId = thread.parentThreadId;
    const root = parentId && (threads.get(parentId) ?? (await children.get(parentId))?.root);
    return root ? { root, model: thread.model ?? root.state.pair.model } : undefined;
  }

  const isWanted = (): boolean =>
    [...threads.values()].some(({ state }) => state.spending || (!state.transcript && state.turn));

  return ({ method = "", params }) => {
    const childId = params?.threadId;
    if (!childId || !FOLLOWED.includes(method) || threads.has(childId)) return;
    if (method === "turn/started" && !children.has(childId) && isWanted()) {
      children.set(
        childId,
        identify(childId).catch(() => undefined),
      );
    }
    void children.get(childId)?.then((child) => child && report(child, childId, method, params));
    if (method === "thread/closed") children.delete(childId);
  };
}

const FOLLOWED = ["turn/started", "turn/completed", "thread/closed", "thread/tokenUsage/updated"];

type Usage = ServerNotifications["thread/tokenUsage/updated"];

function report(child: FollowedChild, childId: string, method: string, params: object): void {
  const { root, model } = child;
  const { turn, tokenUsage } = params as Partial<ServerNotifications["turn/started"] & Usage>;
  if (!tokenUsage) {
    root.dispatch({
      type: "child",
      childId,
      turnId: method === "turn/started" ? turn?.id : undefined,
    });
    return;
  }
  const { last, total } = tokenUsage;
  if (total.totalTokens === child.totalTokens) return;
  child.totalTokens = total.totalTokens;
  root.dispatch({ type: "childRequest", model, usage: usageOnWire(last) });
}
