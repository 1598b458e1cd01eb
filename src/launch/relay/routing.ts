import { RESERVE_MODEL } from "../../codex/app-server/protocol.ts";
import { loadCatalog } from "../../codex/catalog.ts";
import { askRunConfig, type CodexSettings, codexSettings } from "../../codex/config.ts";
import { configuredPair, setForKind } from "../../codex/configured.ts";
import { completePair, findModel } from "../../domain/catalog.ts";
import type { Pair } from "../../domain/pairs.ts";
import { openStore } from "../../store/store.ts";
import { CLIENTS_OWN_TURN, tellOnce } from "../../store/told.ts";
import { forModel, openContext } from "../../turn/context.ts";
import { handOver } from "../../turn/handover.ts";
import { routeTurn, unroutedNotice } from "../route-turn.ts";
import type { Session } from "./session.ts";
import type { Routing, ThreadState, TurnQuestion } from "./thread/state.ts";
import { correctTier } from "./tier.ts";

/** Runs the pipeline for a thread's next turn, and hands the decision over. It never rejects. */
export async function answerQuestion(
  session: Session,
  thread: ThreadState,
  question: TurnQuestion,
  signal: AbortSignal,
): Promise<Routing> {
  if (thread.pair.model === RESERVE_MODEL) return {};
  let { usual } = thread;
  let settings: CodexSettings | undefined;
  const unrouted = (): Routing => ({
    usual,
    change: usual && unroutedPair(thread, usual, question, settings?.planEffort),
  });
  try {
    settings = await settingsOf(session, thread);
    usual ??= configuredPair(settings, (await loadCatalog()).catalog);
    const routed = await route(session, { ...thread, usual }, question, settings, signal);
    return { ...unrouted(), ...routed };
  } catch (error) {
    return { ...unrouted(), failure: unroutedNotice(error) };
  }
}

/** Codex's settings for a thread. A broken store only makes them slower to get. */
export async function settingsOf(
  { channel }: Session,
  { run }: ThreadState,
): Promise<CodexSettings> {
  const ask = () => askRunConfig(channel.request, run);
  try {
    return await codexSettings({ store: openStore(), run }, ask);
  } catch {
    return codexSettings({ run }, ask);
  }
}

async function route(
  session: Session,
  thread: ThreadState,
  { kind, prompt, isTyped }: TurnQuestion,
  settings: CodexSettings,
  signal: AbortSignal,
): Promise<Routing | undefined> {
  if (prompt === undefined) {
    if (thread.ephemeral) tellOnce(openStore(), thread.id, CLIENTS_OWN_TURN);
    return undefined;
  }
  const { id, pair, usual, history } = thread;
  const set = setForKind(settings, kind);
  const context = await forModel(
    { ...(await openContext(thread.run)), codex: settings },
    pair.model,
  );
  if (!context || (set.model && !findModel(context.catalog, set.model))) return undefined;
  const { record, fallbacks, advertisement, notice } = await routeTurn(context, {
    sessionId: id,
    prompt,
    kind,
    signal,
    usual,
    current: pair,
    setForKind: set,
    mayClassify: isTyped,
    // A review runs in a thread of its own, so it has no cache to lose.
    history: kind === "review" ? undefined : history,
  });
  const { decision } = record;
  handOver(context, id, isTyped ? prompt : undefined, record);
  const serviceTier = correctTier(session, thread, decision, settings.serviceTier, context.catalog);
  // Codex itself puts a review on its `review_model`, and the thread stays on its own.
  const model = set.model ? pair.model : decision.pair.model;
  return {
    change: { model, effort: decision.pair.effort, ...(serviceTier && { serviceTier }) },
    decided: { keepsPair: ["pin", "advisor"].includes(decision.method), fallbacks },
    advertisement,
    notice,
  };
}

/** A turn that is not routed does not stay on the last routed pair. */
function unroutedPair(
  { pair, keepsPair, catalog }: ThreadState,
  usual: Pair,
  { kind }: TurnQuestion,
  planEffort: string | undefined,
): Pair | undefined {
  const effortInCodex = kind === "plan" ? (planEffort ?? pair.effort) : usual.effort;
  const wanted = keepsPair ? pair : { ...usual, effort: effortInCodex };
  const { model, effort } = completePair(wanted, catalog);
  const isThere = model === pair.model && [effort, wanted.effort].includes(pair.effort);
  return isThere || !model ? undefined : { model, effort: effort || pair.effort };
}
