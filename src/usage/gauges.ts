import type { RowKind } from "../codex/transcript/row-kind.ts";
import {
  asText,
  type RateLimits,
  type Row,
  type TokenCount,
  type TurnContext,
  timeOf,
  toCode,
  toUsage,
  type UsageRecord,
  type WireUsage,
} from "../codex/transcript/rows.ts";
import { NO_USAGE } from "../domain/usage.ts";
import {
  type ContextEvent,
  type ContextHistory,
  EMPTY_HISTORY,
  historyAfter,
} from "../router/context/history.ts";

/** A reading of the plan's own bucket. All times are in milliseconds. */
export interface QuotaReading {
  at: number;
  /** Shortest first. */
  windows: { windowMinutes: number; usedPercent: number; resetsAt: number | undefined }[];
}

export type GaugeFields = TurnContext & UsageRecord & TokenCount & { type?: string };

export const GAUGE_KINDS: readonly RowKind[] = [
  "turn_context",
  "token_usage_record",
  "token_count",
  "compacted",
];

/**
 * A reading is forgotten once the thread has gone on for this long without
 * another. It is stale by then, and a first look need go back no further.
 */
export const GAUGE_MEMORY_MS = 2 * 60 * 60_000;

/** Folds a transcript's rows, given in order, into the thread's history and quota. */
export class Gauges {
  history: ContextHistory = EMPTY_HISTORY;
  /** Where this is set, it gets each event that the history is folded from. */
  journal: ContextEvent[] | undefined;
  private reading: QuotaReading | undefined;
  private context: TurnContext = {};
  private activeAt = 0;
  private totals: string | undefined;
  private recorded = false;

  get quota(): QuotaReading | undefined {
    return this.reading && this.reading.at >= this.activeAt - GAUGE_MEMORY_MS
      ? this.reading
      : undefined;
  }

  add({ type, timestamp, payload }: Row<GaugeFields>): void {
    if (type === "compacted") this.note({ compactedTo: this.history.tokens, at: this.activeAt });
    const at = timeOf(timestamp);
    if (!payload || !at) return;
    if (type === "turn_context") this.context = payload;
    else if (type === "token_usage_record" && toUsage(payload.usage)) {
      this.addRequest(at, payload.usage, payload.model);
      this.recorded = true;
    } else if (type === "event_msg" && payload.type === "token_count") this.addCount(at, payload);
  }

  private addCount(at: number, { info, rate_limits: limits }: TokenCount): void {
    // A tally hands over a count late, and a request since then knows better.
    if (this.recorded && at < this.activeAt) return;
    this.activeAt = at;
    this.reading = toReading(at, limits) ?? this.reading;
    const last = info?.last_token_usage;
    if (!last || !toUsage(last)) return;
    const totals = totalsOf({ info });
    // A compaction gives a count for which no request was made.
    if (last.input_tokens === 0) {
      this.note({ compactedTo: sizeOf(last), at });
      // Older files have no records; and Codex repeats a count whenever the rate limits change.
    } else if (!this.recorded && totals !== this.totals) this.addRequest(at, last);
    this.totals = totals;
    this.recorded = false;
  }

  private addRequest(at: number, usage: WireUsage | undefined, named?: string): void {
    const { context } = this;
    const model = toCode(named) ?? toCode(context.model) ?? "";
    const pair = { model, effort: toCode(context.effort) ?? "" };
    this.activeAt = at;
    const turn = { pair, turnId: asText(context.turn_id), at };
    this.note(Object.assign(turn, toUsage(usage) ?? NO_USAGE));
  }

  private note(event: ContextEvent): void {
    this.history = historyAfter(this.history, event);
    this.journal?.push(event);
  }
}

/** Equal for a count and its repeats. */
export const totalsOf = ({ info }: TokenCount): string | undefined =>
  JSON.stringify(info?.total_token_usage);

const sizeOf = (usage: WireUsage | undefined): number =>
  Number(usage?.total_tokens) || (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0);

export function toReading(
  at: number,
  limits: RateLimits | null | undefined,
): QuotaReading | undefined {
  // Older files know one bucket, and do not name it.
  if (!limits || (limits.limit_id ?? "codex") !== "codex") return undefined;
  const windows = [limits.primary, limits.secondary].flatMap((window) => {
    const { window_minutes: windowMinutes, used_percent: usedPercent } = window ?? {};
    if (typeof windowMinutes !== "number" || typeof usedPercent !== "number") return [];
    const { resets_at: time, resets_in_seconds: wait } = window ?? {};
    const afterWait = typeof wait === "number" ? at + wait * 1000 : undefined;
    const resetsAt = typeof time === "number" ? time * 1000 : timeOf(time) || afterWait;
    return [{ windowMinutes, usedPercent, resetsAt }];
  });
  windows.sort((a, b) => a.windowMinutes - b.windowMinutes);
  return windows.length > 0 ? { at, windows } : undefined;
}
