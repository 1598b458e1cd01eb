import type { OpenResult, Settings, ThreadParams } from "../../codex/app-server/protocol.ts";
import { pairAfter } from "../../codex/app-server/protocol.ts";
import type { CodexRun } from "../../codex/run.ts";
import type { Pair } from "../../domain/pairs.ts";
import { changeChoices } from "../../store/choices.ts";
import { openContext } from "../../turn/context.ts";
import { takeHandover } from "../../turn/handover.ts";
import { UNROUTED } from "../../turn/notice.ts";
import { readCarried } from "../../usage/read-gauges.ts";
import type { LastRequest } from "../route-turn.ts";
import type { Channel, Handlers } from "./channel.ts";
import type { StandIn } from "./stand-in.ts";
import type { Tiers } from "./tier.ts";

/** What the handlers of one client's connection share. */
export interface Session {
  threads: Map<string, Thread>;
  tiers: Tiers;
  /** The name that the client gave itself. */
  client?: string | undefined;
  request: Channel["request"];
  /** Sends the client a message of the relay's own. */
  send(message: object): void;
  /** Shows the user one line, if there is one. */
  tell(thread: Thread, text: string | undefined): void;
  lastThread?: string;
}

/** What the relay knows of one of the user's threads. */
export interface Thread {
  id: string;
  run: CodexRun;
  /** The pair that Codex opened it on. */
  usual: Pair;
  /** An empty effort is the model's default. */
  pair: Pair;
  tier: string | undefined;
  ephemeral: boolean;
  planning: boolean;
  pursuesGoal: boolean;
  running: boolean;
  cache: LastRequest;
  /** What the client last asked for in a turn, which an editor repeats until its user changes it. */
  asked: Pair;
  /** A hold that SessionStart would remove, should the first turn have no decision to spare it. */
  earlyHold?: Pair | undefined;
  /** Settles when what the user picked is stored. It never rejects. */
  ready: Promise<void>;
  deciding?: AbortController | undefined;
  standIn?: StandIn | undefined;
  /** A turn that the relay let through and whose hooks have not all run yet. */
  starting?: { turnId?: string; failure?: string | undefined } | undefined;
}

export function newThread(result: OpenResult, parent: Thread | undefined): Thread {
  const pair = { model: result.model, effort: result.reasoningEffort ?? "" };
  return {
    ...{ id: result.thread.id, pair, asked: pair, tier: result.serviceTier ?? undefined },
    ...{ planning: false, pursuesGoal: false, running: result.thread.status?.type === "active" },
    run: { cwd: result.thread.cwd, flags: [], provider: result.modelProvider },
    usual: parent?.usual ?? pair,
    ready: Promise.resolve(),
    ephemeral: result.thread.ephemeral === true,
    cache: parent?.cache ?? { pair, ...readCarried(result.thread.path) },
  };
}

export function applySettings(thread: Thread, settings: Settings): void {
  thread.pair = pairAfter(thread.pair, settings);
  if (settings.serviceTier !== undefined) thread.tier = settings.serviceTier ?? undefined;
  if (settings.collaborationMode) thread.planning = settings.collaborationMode.mode === "plan";
}

interface Usage {
  turnId: string;
  tokenUsage: { last: { inputTokens: number; totalTokens: number } };
}

/** Handlers that keep the threads in step with the server's notifications. */
export function followThreads(session: Session): Handlers["notifications"] {
  const { threads, tell } = session;
  const on =
    <Params>(handle: (thread: Thread, params: Params) => void) =>
    (params: Params & ThreadParams): void => {
      const thread = threads.get(params.threadId);
      if (thread) handle(thread, params);
    };
  // No prompt hook takes up the decision of a review or a goal, or any without `tokenx install`.
  const finishStarting = (thread: Thread): void => {
    const { turnId, failure } = thread.starting ?? {};
    if (!turnId) return;
    thread.starting = undefined;
    tell(thread, failure);
    const { id: sessionId, earlyHold } = thread;
    thread.earlyHold = undefined;
    thread.ready = thread.ready
      .then(async () => {
        const context = await openContext(thread.run);
        if (earlyHold) changeChoices(context.store, sessionId, { hold: earlyHold });
        takeHandover(context, sessionId, { sessionId, turnId });
      })
      .catch(() => {});
  };
  return {
    "thread/settings/updated": on<{ threadSettings: Settings }>((thread, { threadSettings }) =>
      applySettings(thread, threadSettings),
    ),
    "turn/started": on<{ turn: { id: string } }>((thread, { turn }) => {
      thread.running = true;
      if (!thread.ephemeral) session.lastThread = thread.id;
      if (thread.starting) thread.starting.turnId ??= turn.id;
    }),
    "hook/completed": on<{ run: { entries: { text: string }[] } }>(({ starting }, { run }) => {
      const said = run.entries.some(({ text }) => text.startsWith(UNROUTED));
      if (starting && said) starting.failure = undefined;
    }),
    "item/completed": on<{ item: { type: string } }>(({ standIn }, { item }) => {
      if (item.type === "userMessage") standIn?.recorded.resolve();
    }),
    "thread/tokenUsage/updated": on<Usage>((thread, { tokenUsage: { last } }) => {
      const tokens = last.totalTokens;
      // A resume repeats an old count, and a compaction gives one for which no request was made.
      if (!thread.running) thread.cache = { ...thread.cache, tokens };
      else thread.cache = { pair: thread.pair, tokens, at: last.inputTokens > 0 ? Date.now() : 0 };
      finishStarting(thread);
    }),
    "turn/completed": on((thread) => {
      thread.running = false;
      finishStarting(thread);
    }),
    "thread/goal/updated": on<{ goal: { status: string } }>((thread, { goal }) => {
      thread.pursuesGoal = goal.status === "active";
    }),
    "thread/goal/cleared": on((thread) => {
      thread.pursuesGoal = false;
    }),
    "thread/closed": on(({ id }) => threads.delete(id)),
  };
}
