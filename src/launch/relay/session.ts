import type { Message, OpenResult } from "../../codex/app-server/protocol.ts";
import type { CodexRequest } from "../../codex/config.ts";
import type { Channel } from "./channel.ts";
import type { OpeningFacts, OpenRequest } from "./opening.ts";
import type { ThreadEvent, ThreadState } from "./thread/state.ts";

/** What the relay knows of its launcher's command line. */
export interface Launch {
  /** The flags that change Codex's settings. */
  flags: string[];
  adapter?: Adapter | undefined;
}

/** Applies the part of a command line that neither the client nor the app server takes. */
export interface Adapter {
  adaptOpening(params: OpenRequest, facts: OpeningFacts): OpenRequest;
  onOpened(result: OpenResult): void;
  /** Sees each other request of the client's, and may give its result in Codex's place. */
  answer(message: Message, request: CodexRequest): Promise<unknown> | undefined;
}

/** What the threads of one client's connection share. */
export interface Session extends Launch {
  channel: Channel;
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
}

/** Holds one thread's state, and performs the actions of its machine. */
export interface ThreadRunner {
  state: ThreadState;
  dispatch(event: ThreadEvent): void;
  /** Runs work on the store after all of this thread's earlier work. A failure is told. */
  inOrder(work: () => unknown): Promise<unknown>;
}
