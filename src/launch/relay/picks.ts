import {
  isHiddenThread,
  type OpenParams,
  type OpenResult,
  type Settings,
  type ThreadParams,
  UI_CLIENT,
} from "../../codex/app-server/protocol.ts";
import { routePair } from "../../config/schema.ts";
import { errorMessage } from "../../domain/errors.ts";
import { parsePrompt } from "../../prompt/parse.ts";
import { decide } from "../../router/decide.ts";
import { newThreadFacts } from "../../router/facts.ts";
import { changeChoices, inheritPin, readChoices } from "../../store/choices.ts";
import { type Context, forModel, openContext } from "../../turn/context.ts";
import { holdPair } from "../holds.ts";
import type { Handlers, Verdict } from "./channel.ts";
import { isDefaultPair } from "./defaults.ts";
import { applySettings, newThread, type Session, type Thread } from "./threads.ts";

/** Handlers for the requests in which a user picks a pair: opening a thread, and its settings. */
export function followPicks(session: Session): Handlers["requests"] {
  const open = (params: OpenParams): Verdict => ({
    onReply: ({ result }) => result && onOpened(session, params, result as OpenResult),
  });
  return {
    "thread/start": open,
    "thread/resume": open,
    "thread/fork": open,
    "thread/settings/update": (params: ThreadParams & Settings) => onSettings(session, params),
  };
}

/** Holds the pair that the thread is now on, unless the pick turns out to be none. */
export function holdCurrent(session: Session, thread: Thread, accepted?: Promise<boolean>): void {
  const { pair } = thread;
  prepare(session, thread, async () => {
    if ((await accepted) === false) return;
    const held = await holdPair(await openContext(thread.run), thread.id, pair);
    if (thread.cache.tokens === 0) thread.earlyHold = held;
  });
}

function prepare(session: Session, thread: Thread, work: () => Promise<void>): void {
  thread.ready = thread.ready
    .then(work)
    .catch((error) => session.tell(thread, `TokenX: ${errorMessage(error)}`));
}

function onOpened(session: Session, params: OpenParams, result: OpenResult): void {
  const { id, forkedFromId, ephemeral, cwd } = result.thread;
  if (isHiddenThread(result.thread)) return;
  const isFork = "threadId" in params && params.threadId !== id && !!forkedFromId;
  const parent = isFork ? session.threads.get(forkedFromId) : undefined;
  // The UI resumes a thread that is still open when the user switches back to it.
  const before = session.threads.get(id);
  const thread = before ?? newThread(result, parent);
  const picked = isPick(params, result, parent ?? before);
  applySettings(thread, { model: result.model, effort: result.reasoningEffort ?? "" });
  session.threads.set(id, thread);
  if (!ephemeral && thread.cache.tokens > 0) session.lastThread = id;
  if (isFork)
    prepare(session, thread, async () =>
      inherit(await openContext(thread.run), forkedFromId, id, !!parent),
    );
  if (picked) {
    // An editor names a model for every thread, so the default one is no sign of a choice.
    const byEditor = session.client !== UI_CLIENT && !parent && !before;
    const chosen = byEditor
      ? isDefaultPair(session.request, thread.pair, cwd).then(
          (same) => !same,
          () => true,
        )
      : undefined;
    holdCurrent(session, thread, chosen);
  }
  // A fault here would be found again, and told, at the first turn.
  thread.ready = thread.ready.then(() => settleIn(session, thread)).catch(() => {});
}

/** Within a session the UI repeats the pair that a thread is on, which picks nothing. */
function isPick({ model, config }: OpenParams, result: OpenResult, source?: Thread): boolean {
  const effort = config?.model_reasoning_effort;
  if (!source) return !!(model ?? config?.model ?? effort);
  const { pair } = source;
  return result.model !== pair.model || (!!effort && !!pair.effort && effort !== pair.effort);
}

// A fork within a session goes on with the pair that the user sees, so a hold goes with it.
function inherit(
  { config, store }: Context,
  parentId: string,
  forkId: string,
  withHold: boolean,
): void {
  if (!config.enabled) return;
  inheritPin(store, parentId, forkId);
  const { hold } = readChoices(store, parentId);
  if (hold && withHold) changeChoices(store, forkId, { hold });
}

/** Loads what the first decision needs while the user types, and starts advisor mode on its pair. */
async function settleIn({ request }: Session, thread: Thread): Promise<void> {
  const context = await forModel(await openContext(thread.run), thread.pair.model);
  if (!context) return;
  const { config, catalog, store } = context;
  const { pin, hold } = readChoices(store, thread.id);
  if (config.mode === "advisor" && !pin && !hold) {
    await request("thread/settings/update", {
      threadId: thread.id,
      ...routePair(config, "economy"),
    });
  }
  setImmediate(() => {
    try {
      decide(parsePrompt("Add a test for the parser."), newThreadFacts(config, catalog));
    } catch {}
  });
}

function onSettings(session: Session, params: ThreadParams & Settings): Verdict | undefined {
  const thread = session.threads.get(params.threadId);
  if (!thread) return undefined;
  const picked = !!(params.model ?? params.effort);
  if (params.serviceTier !== undefined && !picked) session.tiers.chosen();
  // Not left for the reply, because the next request can come before it.
  const before = thread.pair;
  applySettings(thread, params);
  if (!picked) return undefined;
  let settle: (accepted: boolean) => void;
  const accepted = new Promise<boolean>((resolve) => {
    settle = resolve;
  });
  holdCurrent(session, thread, accepted);
  return {
    onReply({ error }) {
      if (error) thread.pair = before;
      settle(!error);
    },
  };
}
