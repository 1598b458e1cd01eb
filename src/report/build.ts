import type { Catalog } from "../domain/catalog.ts";
import { errorMessage } from "../domain/errors.ts";
import type { ModelChoice } from "../domain/pairs.ts";
import { billFor, isPricedTier, PRICES_DATE, type PriceOverrides } from "../domain/prices.ts";
import { Breakdown } from "./breakdown.ts";
import { type HistoryOptions, loadHistory } from "./history.ts";
import { EMPTY_LEDGER, type Ledger, readLedger, type ThreadLedger } from "./ledger.ts";
import { ALL_TIME, dayOf, includes, type Period } from "./period.ts";
import { RoutingCount } from "./routing.ts";
import { defaultBaseline, SavingEstimate } from "./saving.ts";
import { costliestFirst, Sum } from "./spend.ts";
import { threadDetails } from "./thread-details.ts";
import { groupThreads, pickThread, type ThreadGroup } from "./threads.ts";
import { joinTurns } from "./turns.ts";
import type { Baseline, ThreadReport, UsageReport } from "./types.ts";
import { historyWarnings, priceWarnings } from "./warnings.ts";
import { type PromptRouter, Replay } from "./what-if.ts";

export interface ReportOptions extends Pick<HistoryOptions, "onProgress"> {
  period?: Period;
  baseline?: Baseline | undefined;
  /** Codex's own account of its configured pair. */
  configured?: Partial<ModelChoice> | undefined;
  /** Narrows the report to one thread. */
  thread?: string | undefined;
  /** How many of the costliest threads get their turns listed. */
  top?: number;
  prices?: PriceOverrides;
  catalog?: Catalog;
  /** Replays past prompts through it. */
  router?: PromptRouter | undefined;
}

export function buildReport(options: ReportOptions = {}): UsageReport {
  const { period = ALL_TIME, top = Infinity, prices = {}, catalog = [], router } = options;
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(message);
  const replay = router && new Replay(router, { period, prices, catalog });
  const history = loadHistory({ onProgress: options.onProgress, replay });
  const all = groupThreads(history);
  const threads = options.thread === undefined ? all : [pickThread(all, options.thread)];
  const ledger = readLedgerOrWarn(period, warn);

  const breakdown = new Breakdown(prices);
  const saving = new SavingEstimate(
    options.baseline ?? defaultBaseline(warn, options.configured),
    prices,
  );
  const routing = new RoutingCount(catalog);
  const unknownTiers = new Set<string>();
  const listed: { row: ThreadReport; thread: ThreadGroup; rows: ThreadLedger }[] = [];

  const addThread = (thread: ThreadGroup, rows: ThreadLedger): void => {
    const sum = new Sum();
    for (const turn of joinTurns(thread, rows, history.key)) {
      const parts = turn.parts.filter(({ span }) => includes(period, span.at));
      if (parts.length === 0) continue;
      routing.addTurn(turn);
      replay?.addTurn(turn);
      for (const part of parts) {
        const bill = billFor(part.span.model, part.span, part.span, prices);
        sum.add(part.span, bill);
        breakdown.add(turn, part, bill);
        if (bill) saving.add(part, bill.usd, turn.decision !== undefined);
        if (!isPricedTier(part.span.tier)) unknownTiers.add(part.span.tier);
      }
    }
    routing.addDenials(rows);
    if (sum.requests > 0)
      listed.push({ row: { threadId: thread.id, ...sum.toSpend() }, thread, rows });
  };
  for (const thread of threads) addThread(thread, ledger.take(thread.id));
  if (options.thread === undefined) addThread({ id: null, transcripts: [] }, ledger.rest());

  listed.sort((a, b) => costliestFirst(a.row, b.row));
  for (const { row, thread, rows } of listed.slice(0, top)) {
    const turns = joinTurns(thread, rows, history.key);
    Object.assign(row, threadDetails(thread, turns, { period, prices, catalog, replay }));
  }

  const { totals, ...sections } = breakdown.result();
  return {
    period: {
      since: period.from === ALL_TIME.from ? null : dayOf(period.from),
      until: period.to === ALL_TIME.to ? null : dayOf(period.to - 1),
      timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC",
    },
    pricesDate: PRICES_DATE,
    totals,
    saving: saving.result(),
    ...(replay && { whatIf: replay.result() }),
    routing: routing.result(),
    ...sections,
    byThread: listed.map(({ row }) => row),
    warnings: [
      ...historyWarnings(
        history,
        threads.flatMap(({ transcripts }) => transcripts),
      ),
      ...priceWarnings(sections.byModel, unknownTiers),
      ...warnings,
    ],
  };
}

function readLedgerOrWarn(period: Period, warn: (message: string) => void): Ledger {
  try {
    return readLedger(period);
  } catch (error) {
    warn(`Routes and TokenX's own calls are missing. ${errorMessage(error)}`);
    return EMPTY_LEDGER;
  }
}
