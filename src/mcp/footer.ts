import { type FooterField, type FooterState, footerTree } from "../codex/status-line.ts";
import { formatPair, type Pair } from "../domain/pairs.ts";
import {
  type Meter,
  NEARLY_USED_PERCENT,
  tightest,
  usedShare,
  windowName,
  windowNow,
} from "../domain/quota.ts";
import { dollars } from "../report/format.ts";
import { RECENT_TURNS } from "../router/facts.ts";
import { latestTurns } from "../store/turns.ts";
import { RecentMap } from "../system/recent.ts";
import { type Context, openContext } from "../turn/context.ts";
import { syncMeter } from "../turn/meter.ts";
import { readThreadSpend } from "../turn/spend.ts";
import { readingOf } from "../usage/readings.ts";

export const FOOTER_URI = "ui://tokenx/footer";

/**
 * The status line, as JSON. It draws what is known and looks things up afterwards, for the next
 * read. It never throws, since Codex would stop asking.
 */
export function drawFooter(state: FooterState, transcript: string | undefined): string {
  try {
    const id = state.thread?.id ?? "";
    const known = threads.get(id) ?? threads.set(id, {});
    if (id) known.lookUp ??= setTimeout(() => void lookUp(id, known, state, transcript)).unref();
    return JSON.stringify(footerTree(fieldsOf(state, known)));
  } catch {
    return '"TokenX"';
  }
}

interface KnownFigures {
  lookUp?: NodeJS.Timeout | undefined;
  /** The UI's pair and the ledger's last entry, as last seen. */
  picked?: string;
  entry?: string;
  /** The ledger's pair, while that is newer than the UI's. */
  running?: Pair | undefined;
  meter?: Meter | undefined;
  cost?: string;
  /** When, and at what size of the context, the cost was read. */
  costed?: { at: number; tokens: number | undefined };
}

const threads = new RecentMap<KnownFigures>();

/** Children can work on while their root is idle. */
const IDLE_COST_MS = 15_000;

function fieldsOf(state: FooterState, known: KnownFigures): FooterField[] {
  const { model, usage } = state.thread ?? {};
  const picked = pickedPairOf(state);
  if (known.picked !== formatPair(picked)) known.running = undefined;
  known.picked = formatPair(picked);
  const { model: slug, effort } = known.running ?? picked;
  const name = (slug === picked.model && model?.display_name) || displayName(slug);
  const speed = /^(fast|priority)$/.test(model?.service_tier ?? "") ? " fast" : "";
  const context = Math.round(usage?.context?.used_percentage ?? 0);
  const fields: FooterField[] = [
    { text: `${name} ${effort || "default"}${speed}`, color: "status-model" },
    { text: `context ${context}%`, color: "status-usage" },
  ];
  if (known.cost) fields.push({ text: known.cost, color: "status-metadata" });
  const window = tightestWindow(state, known.meter);
  if (!window) return fields;
  const color = window.usedPercent >= NEARLY_USED_PERCENT ? "red" : "status-limit";
  return [...fields, { text: `${windowName(window)} ${usedShare(window)} used`, color }];
}

const pickedPairOf = ({ thread }: FooterState): Pair => ({
  model: thread?.model?.id ?? "",
  effort: thread?.model?.reasoning_level ?? "",
});

const displayName = (slug: string): string =>
  slug.replace(/^gpt|(?<=-)[a-z]/g, (start) => start.toUpperCase());

/** The UI has a reading too, of unknown age. A window only fills, so the higher is the later. */
function tightestWindow({ account, thread }: FooterState, meter: Meter | undefined) {
  const now = Date.now();
  const own = account?.rate_limits?.find(({ limit_id }) => limit_id === "codex");
  const applies = own && (meter || thread?.model?.provider === "openai");
  const ofUi =
    applies && readingOf({ primary: own.primary_limit, secondary: own.secondary_limit }, now);
  return tightest([
    ...(ofUi ? ofUi.windows.map((window) => windowNow(window, now, now)) : []),
    ...(meter?.isStale === false ? meter.windows : []),
  ]);
}

async function lookUp(
  threadId: string,
  known: KnownFigures,
  { thread }: FooterState,
  transcript: string | undefined,
): Promise<void> {
  try {
    const [cwd, provider] = [thread?.workspace?.cwd ?? ".", thread?.model?.provider];
    const context = await openContext({ cwd, provider, threadId, transcript, resident: true });
    const isIdle = /^(ready|starting)$/.test(thread?.agent?.state ?? "");
    const turn = latestTurns(context.store, threadId, RECENT_TURNS).find(({ applied }) => applied);
    const entry = turn ? `${turn.turnId} ${formatPair(turn.pair)}` : "";
    // An entry from before a resume says nothing of what runs now.
    const isRun = turn && turn.at >= performance.timeOrigin;
    if (entry !== known.entry) known.running = isRun ? turn.pair : undefined;
    known.entry = entry;
    known.meter = syncMeter(context);
    const costed = { at: context.now, tokens: thread?.usage?.context?.used_tokens };
    const isRecent = known.costed && costed.at - known.costed.at < IDLE_COST_MS;
    if (isIdle && isRecent && costed.tokens === known.costed?.tokens) return;
    known.cost = await costOf(context, threadId);
    // One more look follows the end of a turn.
    known.costed = isIdle ? costed : { ...costed, at: 0 };
  } catch {
    // The prompt hook names a broken config or store; the line keeps its last figures.
  } finally {
    known.lookUp = undefined;
  }
}

async function costOf(context: Context, sessionId: string): Promise<string> {
  const { usd, guessedUsd } = await readThreadSpend(context, sessionId, context.now);
  if (guessedUsd === 0) return dollars(usd);
  return usd > guessedUsd ? `${dollars(usd - guessedUsd)}+` : "";
}
