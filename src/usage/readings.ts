import { isOnAccount, ownerOf, type PlanAccount } from "../codex/plan-account.ts";
import { rowsFromEnd } from "../codex/transcript/backward.ts";
import { readThreadMeta } from "../codex/transcript/meta.ts";
import { type RateLimits, type TokenCount, timeOf } from "../codex/transcript/rows.ts";
import type { MeterReading } from "../domain/quota.ts";
import { toReading } from "./gauges.ts";

/** The account's last reading in a transcript. It reads only the end of the file. */
export function lastReading(path: string, account: PlanAccount): MeterReading | undefined {
  try {
    let counts = 0;
    for (const [row] of rowsFromEnd<TokenCount>(path, ["token_count"])) {
      const limits = row.payload?.rate_limits;
      const hasWindow = limits?.primary || limits?.secondary;
      const reading = hasWindow && readingOf(limits, timeOf(row.timestamp));
      if (reading) {
        return isOnAccount(account, ownerOf(readThreadMeta(path)), reading.at)
          ? reading
          : undefined;
      }
      if (++counts === MAX_COUNTS || !(account.login || hasWindow)) break;
    }
  } catch {}
  return undefined;
}

/** Other buckets can follow the plan's own. */
const MAX_COUNTS = 4;
/** A later one is in another unit than seconds, as from a gateway that gives milliseconds. */
const FURTHEST_RESET_MS = 100 * 365 * 24 * 3_600_000;

/** Undefined for another bucket than the plan's own, or one with no window. */
export function readingOf(limits: RateLimits, at: number): MeterReading | undefined {
  const all = (at && toReading(at, limits)?.windows) || [];
  const windows = all
    .filter((window) => window.windowMinutes > 0 && window.usedPercent >= 0)
    .map(({ windowMinutes, usedPercent, resetsAt }) => ({
      windowMinutes,
      usedPercent: Math.min(usedPercent, 100),
      resetsAt: resetsAt !== undefined && resetsAt - at < FURTHEST_RESET_MS ? resetsAt : undefined,
    }));
  return windows.length > 0 ? { at, windows } : undefined;
}
