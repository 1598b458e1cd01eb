import { isOnAccount, ownerOf, type PlanAccount } from "../codex/plan-account.ts";
import { rowsFromEnd } from "../codex/transcript/backward.ts";
import { readThreadMeta } from "../codex/transcript/meta.ts";
import type { RateLimits, Row } from "../codex/transcript/rows.ts";
import type { MeterReading } from "../domain/quota.ts";
import { type GaugeFields, Gauges } from "./gauges.ts";

/** The account's last reading in a transcript. It reads only the end of the file. */
export function lastReading(path: string, account: PlanAccount): MeterReading | undefined {
  try {
    let counts = 0;
    for (const [row] of rowsFromEnd<GaugeFields>(path, ["token_count"])) {
      const reading = readingIn(row);
      if (reading) {
        return isOnAccount(account, ownerOf(readThreadMeta(path)), reading.at)
          ? reading
          : undefined;
      }
      const { primary, secondary } = row.payload?.rate_limits ?? {};
      const hasMeter = account.login || primary || secondary;
      if (++counts === MAX_COUNTS || !hasMeter) break;
    }
  } catch {}
  return undefined;
}

/** Undefined for another bucket than the plan's own, or one with no window. */
export const readingOf = (limits: RateLimits, at: number): MeterReading | undefined =>
  readingIn({
    type: "event_msg",
    timestamp: new Date(at).toISOString(),
    payload: { type: "token_count", rate_limits: limits },
  });

/** Other buckets can follow the plan's own. */
const MAX_COUNTS = 4;
/** A later one is in another unit than seconds, as from a gateway that gives milliseconds. */
const FURTHEST_RESET_MS = 100 * 365 * 24 * 3_600_000;

function readingIn(row: Row<GaugeFields>): MeterReading | undefined {
  const gauges = new Gauges();
  gauges.add(row);
  const { at = 0, windows: all = [] } = gauges.quota ?? {};
  const windows = all
    .filter((window) => window.windowMinutes > 0 && window.usedPercent >= 0)
    .map(({ windowMinutes, usedPercent, resetsAt }) => ({
      windowMinutes,
      usedPercent: Math.min(usedPercent, 100),
      resetsAt: resetsAt !== undefined && resetsAt - at < FURTHEST_RESET_MS ? resetsAt : undefined,
    }));
  return windows.length > 0 ? { at, windows } : undefined;
}
