import { workOf } from "../../agents/shell/work.ts";
import {
  isModelsCommand,
  type Message,
  type WireItem,
  type WireThread,
} from "../../codex/app-server/protocol.ts";
import { MAX_WAIT_MS } from "../../router/waiting.ts";
import type { Session } from "./session.ts";
import { mayHaveTerminal } from "./latest-calls.ts";

// While a thread has an open elicitation, Codex stops the clocks after which a running command
// returns to the model. So the relay opens one for as long as a slow command runs.

export interface Waits {
  fromClient(message: Message): void;
  fromServer(message: Message): void;
}

/** A command's own clock, which is at most 30 seconds, runs on after a wait. */
const MAX_PAUSE_MS = MAX_WAIT_MS - 30_000;
/** By then Codex has written the call to the transcript, and a quick check is over. */
const TERMINAL_CHECK_MS = 500;

const FROM_USER = ["turn/steer", "turn/start", "turn/interrupt"];
/** A request that ends during a wait shows that the wait began too late, and would catch a poll. */
const ENDINGS = ["turn/completed", "thread/closed", "thread/tokenUsage/updated"];

interface Wait {
  commands: Set<string>;
  timers: NodeJS.Timeout[];
}

/** Follows every thread of a connection, children too. Each has at most one wait. */
export function runWaits({ channel, threads }: Pick<Session, "channel" | "threads">): Waits {
  const waits = new Map<string, Wait>();
  // Threads with typed text that the model has yet to read.
  const steered = new Set<string>();

  // A thread that has closed, or a Codex without these requests, only polls as it always did.
  const ask = (method: string, threadId: string): void =>
    void channel.request(method, { threadId }).catch(() => {});

  function isWanted(threadId: string): boolean {
    const own = threads.get(threadId);
    const roots = own ? [own] : [...threads.values()];
    return (
      roots.length > 0 && roots.every(({ state }) => state.waitsFree) && !steered.has(threadId)
    );
  }

  function begin(threadId: string, item: WireItem): void {
    if (!isModelsCommand(item) || !isWanted(threadId)) return;
    // A root's machine has read the command already.
    const read = threads.get(threadId)?.state.turn?.openCalls.find(({ id }) => id === item.id);
    if (!(read?.work ?? workOf(item.command ?? "")).isSlow) return;
    const open = waits.get(threadId);
    if (open) {
      open.commands.add(item.id);
      return;
    }
    const timers = [
      setTimeout(end, MAX_PAUSE_MS, threadId).unref(),
      setTimeout(async () => {
        const hasTerminal = await checkTerminal(threadId).catch(() => true);
        if (hasTerminal && waits.get(threadId)?.timers === timers) end(threadId);
      }, TERMINAL_CHECK_MS).unref(),
    ];
    waits.set(threadId, { commands: new Set([item.id]), timers });
    ask("thread/increment_elicitation", threadId);
  }

  async function checkTerminal(threadId: string): Promise<boolean> {
    const { thread } = await channel.request<{ thread: WireThread }>("thread/read", { threadId });
    return !thread.path || mayHaveTerminal(thread.path);
  }

  function end(threadId: string): void {
    const wait = waits.get(threadId);
    if (!wait) return;
    waits.delete(threadId);
    for (const timer of wait.timers) clearTimeout(timer);
    ask("thread/decrement_elicitation", threadId);
  }

  return {
    fromClient({ method = "", params }) {
      if (!FROM_USER.includes(method) || !params) return;
      if (method === "turn/steer" || threads.get(params.threadId)?.state.turn) {
        steered.add(params.threadId);
      }
      end(params.threadId);
    },
    fromServer({ method = "", params }) {
      const { threadId = "", item } = (params ?? {}) as { threadId?: string; item?: WireItem };
      if (ENDINGS.includes(method)) {
        steered.delete(threadId);
        end(threadId);
      } else if (method === "item/started" && item) begin(threadId, item);
      else if (method === "item/completed" && item) {
        const commands = waits.get(threadId)?.commands;
        if (commands?.delete(item.id) && commands.size === 0) end(threadId);
      }
    },
  };
}
