import {
  isHiddenThread,
  type OpenParams,
  type OpenResult,
  RESERVE_MODEL,
  UI_CLIENT,
} from "../../codex/app-server/protocol.ts";
import { readSnapshot } from "../../codex/catalog-snapshot.ts";
import { configuredPair } from "../../codex/configured.ts";
import { isAccountKey } from "../../codex/run.ts";
import { routePair } from "../../config/schema.ts";
import { completePair } from "../../domain/catalog.ts";
import { type Pair, samePair } from "../../domain/pairs.ts";
import { parsePrompt } from "../../prompt/parse.ts";
import type { ContextHistory } from "../../router/context/history.ts";
import { decide } from "../../router/decide.ts";
import { newThreadFacts, RECENT_TURNS } from "../../router/facts.ts";
import { changeChoices, inheritPin, readChoices } from "../../store/choices.ts";
import { hasOwnProvider, markOwnProvider } from "../../store/codex-settings.ts";
import { existingStore, openStore } from "../../store/store.ts";
import { latestTurns } from "../../store/turns.ts";
import { forModel, openContext } from "../../turn/context.ts";
import { readGauges } from "../../usage/read-gauges.ts";
import { holdPair } from "./holds.ts";
import type { Opening } from "./opening.ts";
import { settingsOf } from "./routing.ts";
import { runThread } from "./runner.ts";
import type { Session, ThreadRunner } from "./session.ts";
import { newThreadState } from "./thread/opened.ts";
import type { ThreadState } from "./thread/state.ts";

/** Begins to follow a thread that the client has started, resumed or forked. */
export function onOpened(
  session: Session,
  { asked: params, unlimited }: Opening,
  result: OpenResult,
): void {
  const { id, forkedFromId, ephemeral, path } = result.thread;
  if (isHiddenThread(result.thread)) return;
  session.adapter?.onOpened(result);
  const sourceId = params.threadId;
  const parentId = sourceId && sourceId !== id ? forkedFromId : undefined;
  const parent = parentId ? session.threads.get(parentId)?.state : undefined;
  // The UI resumes a thread that is still open when the user switches back to it.
  const open = session.threads.get(id);
  const pair = { model: result.model, effort: result.reasoningEffort ?? "" };
  const picked = isPick(params, pair, parent ?? open?.state);
  const inUi = session.client === UI_CLIENT;
  const runner =
    open ??
    runThread(
      session,
      newThreadState(result, {
        inUi,
        flags: session.flags,
        catalog: readSnapshot()?.catalog ?? [],
        history: parent?.history ?? historyOf(path, pair),
        unlimited: unlimited && withoutStoredSettings(unlimited),
        usual: parent?.usual ?? (sourceId ? undefined : pair),
      }),
    );
  session.threads.set(id, runner);
  runner.inOrder(() => noteOwnProvider(id, params, parentId));
  runner.dispatch({ type: "opened", pair, picked });
  if (!ephemeral && runner.state.history.tokens > 0) session.lastThread = id;
  if (sourceId && !open) {
    runner.dispatch({ type: "learned", facts: originOf(pair, parentId ?? id) });
  }
  if (parentId) runner.inOrder(() => inherit(runner.state, parentId, !!parent));
  if (picked) {
    // An editor names a model for every thread, so the default one is no sign of a choice.
    const mayBeDefault = !inUi && !parent && !open;
    runner.inOrder(async () => {
      const isNoChoice = mayBeDefault && (await isDefault(session, runner.state, pair));
      if (!isNoChoice) await holdPair(runner, pair);
    });
  }
  // A fault here would be found again, and told, at the first turn.
  runner.inOrder(() => prepare(session, runner).catch(() => {}));
}

/** TokenX's own calls could not follow such a thread, or its fork, to its provider. */
async function noteOwnProvider(
  id: string,
  { config }: OpenParams,
  parentId?: string | null,
): Promise<void> {
  const isOwn = Object.keys(config ?? {}).some(isAccountKey);
  const store = isOwn ? openStore() : existingStore();
  if (store && (isOwn || (parentId && hasOwnProvider(store, parentId)))) markOwnProvider(store, id);
}

function historyOf(path: string | null | undefined, pair: Pair): ContextHistory {
  const { history } = readGauges(path);
  return history.pair.model ? history : { ...history, pair };
}

/** Codex keeps a thread's pair and permissions, which may have changed since, but not the rest. */
function withoutStoredSettings(params: OpenParams): OpenParams {
  const kept = ["config", "modelProvider", "baseInstructions", "developerInstructions"];
  const entries = Object.entries(params).filter(([key]) => kept.includes(key));
  // Without any config, Codex would rejoin the thread that it has loaded.
  return { ...Object.fromEntries(entries), config: params.config ?? {} };
}

/** Within a session the UI repeats the pair that a thread is on, which picks nothing. */
function isPick({ model, config }: OpenParams, opened: Pair, source?: ThreadState): boolean {
  const effort = config?.model_reasoning_effort;
  if ([opened, source?.pair].some((pair) => pair?.model === RESERVE_MODEL)) return false;
  const namesPair = !!(model ?? config?.model ?? effort);
  if (!source || !namesPair) return namesPair;
  const { pair } = source;
  return opened.model !== pair.model || (!!effort && !!pair.effort && effort !== pair.effort);
}

/** A thread reopens on its last pair, which is the user's own unless TokenX set it. */
function originOf(pair: Pair, sessionId: string): Partial<ThreadState> {
  try {
    const store = existingStore();
    const recent = store ? latestTurns(store, sessionId, RECENT_TURNS) : [];
    // A review on its own model, or a turn under plain Codex, leaves the thread's pair as it was.
    const setBy = recent.find((turn) => turn.applied && turn.pair.model === pair.model);
    if (setBy && setBy.method !== "hold") return { keepsPair: recent[0]?.method === "pin" };
  } catch {}
  return { usual: pair };
}

async function isDefault(session: Session, thread: ThreadState, pair: Pair): Promise<boolean> {
  const context = await forModel(await openContext(thread.run), pair.model);
  if (!context) return false;
  const { catalog } = context;
  const configured = completePair(
    configuredPair(await settingsOf(session, thread), catalog),
    catalog,
  );
  return samePair(configured, { ...pair, effort: pair.effort || configured.effort });
}

// A fork within a session goes on with the pair that the user sees, so a hold goes with it.
async function inherit(fork: ThreadState, parentId: string, withHold: boolean): Promise<void> {
  const { config, store } = await openContext(fork.run);
  if (!config.enabled) return;
  inheritPin(store, parentId, fork.id);
  const { hold } = readChoices(store, parentId);
  if (hold && withHold) changeChoices(store, fork.id, { hold });
}

/** Loads what the first decision needs while the user types, and starts advisor mode on its pair. */
async function prepare(session: Session, runner: ThreadRunner): Promise<void> {
  const { id, run, pair } = runner.state;
  const context = await forModel(await openContext(run), pair.model);
  if (!context) return;
  const { config, catalog, store } = context;
  runner.dispatch({ type: "learned", facts: { catalog, waitsFree: config.context.enabled } });
  const { pin, hold } = readChoices(store, id);
  if (config.mode === "advisor" && !pin && !hold) {
    runner.dispatch({ type: "learned", facts: { keepsPair: true } });
    const settings = { threadId: id, ...routePair(config, "economy") };
    await session.channel.request("thread/settings/update", settings);
  }
  setImmediate(() => {
    try {
      decide(parsePrompt("Add a test for the parser."), newThreadFacts(config, catalog));
    } catch {}
  });
}
