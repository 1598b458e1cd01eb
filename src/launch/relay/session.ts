import type { Message } from "../../codex/app-server/protocol.ts";
import type { CodexSettings } from "../../codex/config.ts";
import type { Channel } from "./channel.ts";
import type { ThreadEvent, ThreadState } from "./thread/state.ts";

/** What the threads of one client's connection share. */
export interface Session {
  channel: Channel;
  flags: string[];
  threads: Map<string, ThreadRunner>;
  /** The thread that sent each request that Codex has yet to answer. */
  repliesTo: Map<Message["id"], ThreadRunner>;
  /** Called after each event of any thread. */
  onChange(): void;
  /** The name that the client gave itself. */
  client?: string | undefined;
  /** Who set a service tier that is not the standard one. */
  tierOrigin?: "user" | "model";
  lastThread?: string;
  /** Codex's settings at the last turn, and the stamp of their files. */
  asked?: { stamp: string; settings: CodexSettings };
}

/** Holds one thread's state, and performs the actions of its machine. */
export interface ThreadRunner {
  state: ThreadState;
  dispatch(event: ThreadEvent): void;
  /** Runs work on the store after all of this thread's earlier work. A failure is told. */
  inOrder(work: () => unknown): Promise<unknown>;
}
