import { workOf } from "../../agents/shell/work.ts";
import {
  isModelsCommand,
  type Message,
  type WireItem,
  type WireThread,
} from "../../codex/app-server/protocol.ts";
import { MAX_WAIT_MS } from "../../router/waiting.ts";
import { mayHaveTerminal, numbersInOpenPoll } from "./latest-calls.ts";
import type { Session } from "./session.ts";

// While a thread has an open elicitation, Codex stops the clocks after which a running command
// returns to the model. So the relay opens one for as long as a slow command runs, and again
// when the model polls a command that has outlasted a wait.

export interface Waits {
  fromClient(message: Message): void;
  fromServer(message: Message): void;
}

/** A command's own clock, which is at most 30 seconds, runs on after a wait. */
const MAX_PAUSE_MS = MAX_WAIT_MS - 30_000;
/** By then Codex has written a call to the transcript, and a quick check is over. */
const LOOK_MS = 500;

const FROM_USER = ["turn/steer", "turn/start", "turn/interrupt"];

/** A thread in which slow commands are running. */
interface Watch {
  commands: Set<string>;
  transcript?: string | undefined;
  wait?: { commands: Set<string>; cap: NodeJS.Timeout } | undefined;
  /** The next look for a poll, or for the end of the command that is polled. */
  look?: NodeJS.Timeout | undefined;
}

/** Follows every thread of a connection, children too. Each has at most one wait. */
export function runWaits({ channel, threads }: Pick<Session, "channel" | "threads">): Waits {
  const watches = new Map<string, Watch>();
  // Threads with typed text that the model has yet to read.
  const steered = new Set<string>();

  // A thread that has closed, or a Codex without these requests, only polls as it always did.
  const ask = <Result>(method: string, threadId: string): Promise<Result | undefined> =>
    channel.request<Result>(method, { threadId }).catch(() => undefined);

  function isWanted(threadId: string): boolean {
    const own = threads.get(threadId);
    const roots = own ? [own] : [...threads.values()];
    return roots.length > 0 && roots.every(({ state }) => state.waitsFree);
  }

  function onCommand(threadId: string, item: WireItem): void {
    if (!isModelsCommand(item) || !isWanted(threadId)) return;
    // A root's machine has read the command already.
    const read = threads.get(threadId)?.state.turn?.openCalls.find(({ id }) => id === item.id);
    if (!(read?.work ?? workOf(item.command ?? "")).isSlow) return;
    const watch = watches.get(threadId) ?? { commands: new Set() };
    watches.set(threadId, watch);
    watch.commands.add(item.id);
    if (!steered.has(threadId)) begin(threadId, watch, item.id);
    setTimeout(async () => {
      if (!watch.commands.has(item.id)) return;
      const hasTerminal = await checkTerminal(threadId, watch).catch(() => true);
      if (!hasTerminal) return;
      if (watch.wait?.commands.has(item.id)) end(threadId);
      forget(threadId, item.id);
    }, LOOK_MS).unref();
  }

  async function checkTerminal(threadId: string, watch: Watch): Promise<boolean> {
    const read = await ask<{ thread: WireThread }>("thread/read", threadId);
    watch.transcript = read?.thread.path ?? undefined;
    return !watch.transcript || mayHaveTerminal(watch.transcript);
  }

  /** Codex tells of a poll only once it has returned, and until then not of its command's end. */
  function lookForPoll(threadId: string, watch: Watch, polled?: string): void {
    const look = setTimeout(async () => {
      const numbers = polled ? [] : numbersInOpenPoll(watch.transcript);
      const running = polled || numbers.length > 0 ? await listRunning(threadId) : [];
      if (watch.look !== look) return;
      if (polled && !running.some(({ itemId }) => itemId === polled)) {
        forget(threadId, polled);
        return;
      }
      const found = running.find(
        ({ itemId, processId }) => watch.commands.has(itemId) && numbers.includes(processId),
      );
      if (found) begin(threadId, watch, found.itemId);
      lookForPoll(threadId, watch, polled ?? found?.itemId);
    }, LOOK_MS).unref();
    watch.look = look;
  }

  async function listRunning(threadId: string): Promise<{ itemId: string; processId: string }[]> {
    return (await ask<{ data: [] }>("thread/backgroundTerminals/list", threadId))?.data ?? [];
  }

  function begin(threadId: string, watch: Watch, itemId: string): void {
    if (!watch.wait) void ask("thread/increment_elicitation", threadId);
    watch.wait ??= { commands: new Set(), cap: setTimeout(end, MAX_PAUSE_MS, threadId).unref() };
    watch.wait.commands.add(itemId);
  }

  /** No poll is waited for until the model's present request has ended. */
  function end(threadId: string): void {
    const watch = watches.get(threadId);
    if (!watch) return;
    if (watch.wait) void ask("thread/decrement_elicitation", threadId);
    clearTimeout(watch.wait?.cap);
    clearTimeout(watch.look);
    watch.wait = watch.look = undefined;
  }

  function forget(threadId: string, itemId: string): void {
    const { commands, wait } = watches.get(threadId) ?? {};
    if (!commands?.delete(itemId)) return;
    wait?.commands.delete(itemId);
    if ((wait?.commands ?? commands).size === 0) end(threadId);
    if (commands.size === 0) watches.delete(threadId);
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
      if (method === "item/started" && item) onCommand(threadId, item);
      else if (method === "item/completed" && item) forget(threadId, item.id);
      else if (method === "thread/tokenUsage/updated") {
        // A wait that is still open began too late, and would catch whatever the model does next.
        end(threadId);
        steered.delete(threadId);
        const watch = watches.get(threadId);
        if (watch) lookForPoll(threadId, watch);
      } else if (method === "turn/completed" || method === "thread/closed") {
        end(threadId);
        // Text that was typed during a takeover or a reload goes to the turn that follows.
        if (!("ended" in (threads.get(threadId)?.state.phase ?? {}))) steered.delete(threadId);
        if (method === "thread/closed") watches.delete(threadId);
      }
    },
  };
}
