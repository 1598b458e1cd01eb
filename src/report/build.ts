import { RELEASE_CATALOG } from "../codex/catalog.ts";
import { type Config, defaultConfig } from "../config/schema.ts";
import type { Catalog } from "../domain/catalog.ts";
import { errorMessage } from "../domain/errors.ts";
import { PRICES_DATE } from "../domain/price-table.ts";
import { billFor, isPricedTier, type PriceOverrides } from "../domain/prices.ts";
import type { Meter } from "../domain/quota.ts";
import { adviceFor } from "./advice.ts";
import { defaultBaseline } from "./baseline.ts";
import { Breakdown } from "./breakdown.ts";
import { addBill, causesOf, Drain, NO_BILL } from "./drain.ts";
import { WhatIfSum } from "./estimate/what-if-sum.ts";
import { Habits } from "./habits.ts";
import { type HistoryOptions, loadHistory } from "./history.ts";
import { EMPTY_LEDGER, type Ledger, readLedger, type ThreadLedger } from "./ledger.ts";
import { asLine, readNames, withoutPaths } from "./names.ts";
import { type OwnSettings, readOwnSettings } from "./own-settings.ts";
import { ALL_TIME, dayOf, includes, type Period } from "./period.ts";
import { RoutingCount } from "./routing.ts";
import { SavingEstimate } from "./saving.ts";
import { costliestFirst, Sum } from "./spend.ts";
import { latestAccount, readMeter } from "./status/build.ts";
import { turnReports } from "./thread-details.ts";
import {
  groupThreads,
  pickThread,
  projectName,
  type ThreadGroup,
  threadsInProject,
} from "./threads.ts";
import type { Transcript } from "./transcript.ts";
import { joinTurns, type TurnPart } from "./turns.ts";
import type { Baseline, ThreadReport, UsageReport } from "./types.ts";
import { historyWarnings, priceWarnings } from "./warnings.ts";
import { type PromptRouter, Replay } from "./what-if.ts";

export interface ReportOptions extends Pick<HistoryOptions, "onProgress"> {
  period?: Period;
  baseline?: Baseline | undefined;
  own?: OwnSettings;
  /** Narrows the report to one thread. */
  thread?: string | undefined;
  /** Narrows it to the threads of a folder, by its path or name. */
  project?: string | undefined;
  /** How many of the costliest threads get their turns listed. */
  top?: number;
  /** False leaves out titles, and the names of folders and files. */
  titles?: boolean;
  config?: Config;
  prices?: PriceOverrides;
  catalog?: Catalog | undefined;
  /** Replays past prompts through it. */
  router?: PromptRouter | undefined;
}

export function buildReport(options: ReportOptions = {}): UsageReport {
  const { period = ALL_TIME, top = Infinity, titles = true, router } = options;
  const { catalog = RELEASE_CATALOG, own = readOwnSettings() } = options;
  const settings = router?.config ?? options.config ?? defaultConfig();
  const { prices = settings.prices } = options;
  const config = { ...settings, prices };
  const now = Date.now();
  const warnings = own.isReadable ? [] : [UNREADABLE_CONFIG];
  const ledger = readLedgerOrWarn(period, warnings);
  const { setsCompactLimit } = own;
  const replay = router && new Replay(router, { period, catalog, ledger, setsCompactLimit });
  const history = loadHistory({ onProgress: options.onProgress, replay });
  let threads = groupThreads(history);
  if (options.project !== undefined) threads = threadsInProject(threads, options.project);
  if (options.thread !== undefined) threads = [pickThread(threads, options.thread)];
  const latestFirst = history.transcripts.toSorted((a, b) => b.file.changedAt - a.file.changedAt);
  const meter = meterNow(latestFirst, now);

  const unit = meter ? "credits" : "usd";
  const breakdown = new Breakdown(prices);
  const drain = new Drain(unit);
  const habits = new Habits({ config, catalog, own, unit }, latestFirst);
  const baseline = options.baseline ?? defaultBaseline(own, config, catalog);
  const saving = new SavingEstimate(baseline, config, catalog);
  const whatIfSum = replay && new WhatIfSum(config, catalog);
  const routing = new RoutingCount(catalog);
  const unknownTiers = new Set<string>();
  const listed: { row: ThreadReport; thread: ThreadGroup; rows: ThreadLedger }[] = [];
  const isInPeriod = ({ span }: TurnPart): boolean => includes(period, span.at);

  const addThread = (thread: ThreadGroup, rows: ThreadLedger): void => {
    const sum = new Sum();
    const turns = joinTurns(thread, rows, history.key);
    let decision: ThreadLedger["decisions"][number] | undefined;
    for (const [index, turn] of turns.entries()) {
      // A compaction is a turn of one request and no decision. It goes with the turn before it.
      const mayBeCompaction = turn.parts.length === 1 && turn.parts[0]?.span.requests === 1;
      decision = turn.decision ?? (mayBeCompaction ? decision : undefined);
      const parts = turn.parts.filter(isInPeriod);
      if (parts.length === 0) continue;
      routing.addTurn(turn);
      whatIfSum?.add(turn, parts, replay?.of(turn));
      const ranked = { thread, number: index + 1, at: turn.at, requests: 0, bill: { ...NO_BILL } };
      for (const part of parts) {
        const bill = billFor(part.span.model, part.span, part.span, prices);
        sum.add(part.span, bill);
        breakdown.add(turn, part, bill);
        ranked.requests += part.span.requests;
        if (!isPricedTier(part.span.tier)) unknownTiers.add(part.span.tier);
        if (!bill) continue;
        const causes = causesOf(part, bill, prices);
        drain.add(bill, causes);
        habits.add(thread, decision, part, bill, causes);
        addBill(ranked.bill, bill);
      }
      drain.addTurn(ranked);
    }
    if (rows.decisions.length + rows.calls.length > 0 || options.baseline)
      saving.addThread(turns, isInPeriod);
    routing.addDenials(rows);
    if (sum.requests > 0)
      listed.push({ row: { threadId: thread.id, ...sum.toSpend() }, thread, rows });
  };
  for (const thread of threads) addThread(thread, ledger.take(thread.id));
  if ((options.thread ?? options.project) === undefined) {
    addThread({ id: null, transcripts: [] }, ledger.rest());
  }

  const detailed = listed.sort((a, b) => costliestFirst(a.row, b.row)).slice(0, top);
  const names = readNames(
    titles ? [...detailed, ...drain.costliest].map(({ thread }) => thread) : [],
  );
  for (const { row, thread, rows } of detailed) {
    const turns = turnReports(joinTurns(thread, rows, history.key), {
      period,
      prices,
      catalog,
      replay,
    });
    Object.assign(row, names.get(thread), { turns });
  }

  const { totals, ...sections } = breakdown.result();
  const whatIf = whatIfSum?.result();
  const transcripts = threads.flatMap(({ transcripts }) => transcripts);
  warnings.unshift(
    ...historyWarnings(history, transcripts),
    ...priceWarnings(sections.byModel, unknownTiers),
  );
  return {
    period: describePeriod(period),
    ...(options.project && { project: titles ? asLine(projectName(options.project)) : null }),
    ...(options.thread !== undefined && { threadId: threads[0]?.id }),
    pricesDate: PRICES_DATE,
    totals,
    meter: meter && includes(period, now) ? { ...meter, now } : null,
    shareOf: drain.unit,
    causes: drain.result(),
    costliestTurns: drain.costliest.map(({ thread, number, at, requests, bill }) => ({
      threadId: thread.id,
      ...names.get(thread),
      number,
      startedAt: new Date(at).toISOString(),
      requests,
      ...drain.figuresOf(bill),
    })),
    advice: adviceFor({ habits, config, catalog, own, whatIf }),
    saving: saving.result(),
    ...(whatIf && { whatIf }),
    routing: routing.result(),
    ...sections,
    byThread: listed.map(({ row }) => row),
    warnings: titles ? warnings : warnings.map(withoutPaths),
  };
}

const UNREADABLE_CONFIG =
  "Codex's config.toml cannot be read as TOML, so Codex's defaults are assumed.";

function readLedgerOrWarn(period: Period, warnings: string[]): Ledger {
  try {
    return readLedger(period);
  } catch (error) {
    warnings.push(`Routes and TokenX's own calls are missing. ${errorMessage(error)}`);
    return EMPTY_LEDGER;
  }
}

function meterNow(latestFirst: Transcript[], now: number): Meter | undefined {
  const files = latestFirst.map(({ file }) => file);
  try {
    return readMeter(files, latestAccount(files), now);
  } catch {
    // A store that cannot be read has its warning already.
    return undefined;
  }
}

const describePeriod = ({ from, to }: Period): UsageReport["period"] => ({
  since: from === ALL_TIME.from ? null : dayOf(from),
  until: to === ALL_TIME.to ? null : dayOf(to - 1),
  from: from === ALL_TIME.from ? null : new Date(from).toISOString(),
  timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC",
});
