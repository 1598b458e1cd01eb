import { planAccount } from "../codex/plan-account.ts";
import { transcriptPaths } from "../codex/transcript/files.ts";
import { type Meter, meterOf, type QuotaWindow, STALE_READING_MS } from "../domain/quota.ts";
import { saveReading, storedReadings } from "../store/readings.ts";
import { statOf } from "../system/files.ts";
import { lastReading, readingOf } from "../usage/readings.ts";
import type { Context } from "./context.ts";

/**
 * Shares the thread's last reading, and gives the latest of all the account's threads. A thread
 * shares a reading only at its next prompt, so `looksAround` fetches those of the newest ones.
 */
export function syncMeter({ store, run, now }: Context, looksAround = false): Meter | undefined {
  const account = planAccount(run);
  for (const path of new Set([run.transcript, ...(looksAround ? newestTranscripts(now) : [])])) {
    const reading = path && lastReading(path, account);
    if (reading) saveReading(store, account.id, reading);
  }
  return meterOf(storedReadings(store, account.id), now);
}

/** As they were last read, even if a reset has passed. None if the store fails. */
export function latestWindows(context: Context): QuotaWindow[] {
  try {
    const readAt = syncMeter(context)?.at ?? 0;
    return storedReadings(context.store, planAccount(context.run).id)(readAt)?.windows ?? [];
  } catch {
    return [];
  }
}

/** The `rateLimits` of the app server's `account/rateLimits/updated`. */
export interface RateLimitsUpdate {
  limitId?: string | null;
  primary?: WindowUpdate | null;
  secondary?: WindowUpdate | null;
}

export function shareRateLimits({ store, run, now }: Context, update: RateLimitsUpdate): void {
  const [primary = null, secondary = null] = [update.primary, update.secondary].map(
    (window) =>
      window && {
        used_percent: window.usedPercent,
        window_minutes: window.windowDurationMins,
        resets_at: window.resetsAt,
      },
  );
  const reading = readingOf({ limit_id: update.limitId ?? null, primary, secondary }, now);
  if (reading) saveReading(store, planAccount(run).id, reading);
}

interface WindowUpdate {
  usedPercent: number;
  windowDurationMins: number | null;
  resetsAt: number | null;
}

const NEWEST_TRANSCRIPTS = 6;

function newestTranscripts(now: number): string[] {
  const paths: string[] = [];
  for (const path of transcriptPaths({ archived: false })) {
    if (paths.push(path) === NEWEST_TRANSCRIPTS) break;
  }
  return paths.filter((path) => now - (statOf(path)?.mtimeMs ?? 0) <= STALE_READING_MS);
}
