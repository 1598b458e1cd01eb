import type { Message } from "../../codex/app-server/protocol.ts";
import { createRpcClient, type RpcClient } from "../../codex/app-server/rpc.ts";
import type { Line } from "../../system/lines.ts";

export interface Ends {
  toClient(line: Line): void;
  toServer(line: Line): void;
}

/** Each message that is read goes to one of these, which sends it on or not. */
export interface Readers {
  fromClient(message: Message): void;
  fromServer(message: Message): void;
  /** The server's other notifications are never parsed. */
  notifications: ReadonlySet<string>;
  onFailure(error: unknown): void;
}

export interface Channel extends Pick<RpcClient, "request"> {
  fromClient(line: Buffer): void;
  fromServer(line: Buffer): void;
  /** A message that came through this channel leaves as the bytes that came. */
  toClient(message: object): void;
  toServer(message: object): void;
  /** Keeps from the client those of these that the relay reads, and gives back the others. */
  mute(notifications: string[]): string[];
  /** Shows the client one of a thread's turns under another id, or ends that. */
  renameTurn(threadId: string, ids: { real: string; shown: string } | undefined): void;
}

/** A request of the server's has its id between the two. */
const NOTIFICATION = /^\{"method":"([^"]+)","params"/;
const HEAD_BYTES = 96;
const RPC_ID = `tokenx-${process.pid}-`;

/** Turns lines into messages and back. `request` is for the relay's own questions. */
export function openChannel(ends: Ends, readers: Readers): Channel {
  const lines = new WeakMap<object, Buffer>();
  const renames = new Map<string, { real: string; shown: string }>();
  let muted = new Set<string | undefined>();
  const rpc = createRpcClient(ends.toServer, undefined, RPC_ID);
  const lineOf = (message: object): Line => lines.get(message) ?? JSON.stringify(message);

  function read(line: Buffer, reader: (message: Message) => void, pass: Ends["toClient"]): void {
    const message = parse(line);
    try {
      if (message) {
        lines.set(message, line);
        reader(message);
      } else pass(line);
    } catch (error) {
      readers.onFailure(error);
      pass(line);
    }
  }

  // Latin-1 keeps every byte. Within a text the quotes would be escaped, so only ids match.
  function renamed(line: Line): Line {
    let result = line;
    for (const { real, shown } of renames.values()) {
      if (!result.includes(`"${real}"`)) continue;
      const text = Buffer.from(result).toString("latin1");
      result = Buffer.from(text.replaceAll(`"${real}"`, `"${shown}"`), "latin1");
    }
    return result;
  }

  function fromServer(message: Message): void {
    if (message.method || !String(message.id).startsWith(RPC_ID)) readers.fromServer(message);
    else rpc.receive(`${lineOf(message)}`);
  }

  return {
    fromClient: (line) => read(line, readers.fromClient, ends.toServer),
    fromServer(line) {
      // Most of the stream is deltas, which go by on their first bytes alone.
      const method = NOTIFICATION.exec(line.toString("latin1", 0, HEAD_BYTES))?.[1];
      if (method && !readers.notifications.has(method)) ends.toClient(renamed(line));
      else read(line, fromServer, ends.toClient);
    },
    toClient(message) {
      // A reply that lists the thread's turns has both ids, and they must stay apart.
      const { method, result } = message as Message;
      if (muted.has(method)) return;
      const namesTurn = method || (result as { turnId?: string } | undefined)?.turnId;
      ends.toClient(namesTurn ? renamed(lineOf(message)) : lineOf(message));
    },
    toServer: (message) => ends.toServer(lineOf(message)),
    mute(notifications) {
      muted = new Set(notifications.filter((method) => readers.notifications.has(method)));
      return notifications.filter((method) => !muted.has(method));
    },
    renameTurn: (threadId, ids) =>
      void (ids ? renames.set(threadId, ids) : renames.delete(threadId)),
    request: rpc.request,
  };
}

function parse(line: Buffer): Message | undefined {
  try {
    const value = JSON.parse(line.toString());
    return (typeof value === "object" && value) || undefined;
  } catch {
    return undefined;
  }
}
