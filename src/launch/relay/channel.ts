import type { Message } from "../../codex/app-server/protocol.ts";
import { createRpcClient } from "../../codex/app-server/rpc.ts";
import type { Line } from "../../system/lines.ts";

export interface Ends {
  toClient(line: Line): void;
  toServer(line: Line): void;
}

/** What becomes of a client's request. By default it goes on as the bytes that came. */
export interface Verdict {
  params?: object | undefined;
  /** Sees the reply before the client does. */
  onReply?: ((reply: Pick<Message, "result" | "error">) => void) | undefined;
  /** The client has had its answer, so the server's goes no further than `onReply`. */
  answered?: boolean;
}

// A table's handlers each know their own method's parameters, hence `never`.
export interface Handlers {
  requests: Record<
    string,
    (params: never, id: Message["id"]) => Verdict | undefined | Promise<Verdict | undefined>
  >;
  notifications: Record<string, (params: never) => void>;
  /** Sees each request as it arrives, even one that must wait its turn. */
  onArrival(request: Message): void;
  onFailure(error: unknown): void;
}

export interface Channel {
  fromClient(line: Buffer): void;
  fromServer(line: Buffer): void;
  /** A request of the relay's own, whose reply the client never sees. */
  request<Result>(method: string, params: object): Promise<Result>;
  /** Resolves once all that the client has sent is passed on. */
  flushed(): Promise<void>;
}

const NOTIFICATION = /^\{"method":"([^"]+)"/;
const HEAD_BYTES = 64;
const OWN_ID = `tokenx-${process.pid}-`;

/**
 * Carries messages both ways, in order. The one exception: while a handler waits on a model,
 * only later messages for the same thread wait with it.
 */
export function openChannel({ toClient, toServer }: Ends, handlers: Handlers): Channel {
  const requests = new Map(Object.entries(handlers.requests));
  const notifications = new Map(Object.entries(handlers.notifications));
  const watched = new Map<unknown, Verdict>();
  const own = createRpcClient(toServer, undefined, OWN_ID);
  const lanes = new Map<string, Promise<void>>();
  let order = Promise.resolve();

  async function pass(line: Buffer, message: Message | undefined): Promise<void> {
    let outgoing: Line = line;
    try {
      const verdict = await requests.get(message?.method ?? "")?.(
        message?.params as never,
        message?.id,
      );
      if (verdict?.onReply) watched.set(message?.id, verdict);
      if (verdict?.params) outgoing = JSON.stringify({ ...message, params: verdict.params });
    } catch (error) {
      handlers.onFailure(error);
    }
    toServer(outgoing);
  }

  function admit(line: Buffer, message: Message | undefined): Promise<void> {
    const lane = message?.params?.threadId;
    if (!lane) return pass(line, message);
    const passed = (lanes.get(lane) ?? Promise.resolve()).then(() => pass(line, message));
    lanes.set(lane, passed);
    void passed.then(() => lanes.get(lane) === passed && lanes.delete(lane));
    // Work that needs no input or output is over before the event loop turns.
    return Promise.race([passed, new Promise<void>((next) => setImmediate(next))]);
  }

  function observe(message: Message): void {
    if (message.method) {
      notifications.get(message.method)?.(message.params as never);
    } else {
      const verdict = watched.get(message.id);
      watched.delete(message.id);
      verdict?.onReply?.(message);
    }
  }

  return {
    fromClient(line) {
      const message = parse(line);
      if (message) handlers.onArrival(message);
      order = order.then(() => admit(line, message));
    },
    fromServer(line) {
      // Most of the stream is deltas, which go by on their first bytes alone.
      const method = NOTIFICATION.exec(line.toString("latin1", 0, HEAD_BYTES))?.[1];
      const message = method && !notifications.has(method) ? undefined : parse(line);
      if (!message?.method && String(message?.id).startsWith(OWN_ID)) return own.receive(`${line}`);
      const answered = !message?.method && watched.get(message?.id)?.answered;
      try {
        if (message) observe(message);
      } catch (error) {
        handlers.onFailure(error);
      }
      if (!answered) toClient(line);
    },
    request: own.request,
    async flushed() {
      await order;
      await Promise.all(lanes.values());
    },
  };
}

function parse(line: Buffer): Message | undefined {
  try {
    return JSON.parse(line.toString()) ?? undefined;
  } catch {
    return undefined;
  }
}
