import { type PlanAccount, planAccount } from "../../codex/plan-account.ts";
import { readThreadMeta } from "../../codex/transcript/meta.ts";
import type { Config } from "../../config/schema.ts";
import {
  type ForecastWindow,
  type Meter,
  type MeterReading,
  meterOf,
  shortageOf,
  windowMs,
} from "../../domain/quota.ts";
import { storedReadings } from "../../store/readings.ts";
import { existingStore } from "../../store/store.ts";
import { lastReading } from "../../usage/readings.ts";
import { parsePeriod } from "../period.ts";
import { ACTIVE_MS, activeFiles, allFiles, type ChangedFile, LATEST_FILES } from "./files.ts";
import { type PeriodSpend, spendSince, type ThreadShare } from "./spend.ts";

export interface Status {
  now: number;
  provider: string;
  isLoggedIn: boolean;
  meter: Meter | undefined;
  isPacing: boolean;
  windows: (ForecastWindow & { threads: ThreadShare[] })[];
  /** Only where there is no meter. */
  spend?: { today: PeriodSpend; last7Days: PeriodSpend };
}

/** The status of the login, at the provider that was used last. */
export function buildStatus(config: Config, now: number, withThreads: boolean): Status {
  const files = activeFiles(now);
  const account = latestAccount(files);
  const meter = readMeter(files, account, now);
  const status = {
    now,
    provider: account.provider,
    isLoggedIn: account.login !== "",
    meter,
    isPacing: config.enabled && config.quota.pacing && shortageOf(meter) !== undefined,
  };
  const spendsSince = (starts: number[]) =>
    spendSince(
      starts,
      now - Math.min(...starts) > ACTIVE_MS ? allFiles() : files,
      account,
      config.prices,
    );
  if (!meter) {
    const starts = ["1", "7"].map((days) => parsePeriod({ days }, now).from);
    const [today, last7Days] = spendsSince(starts) as [PeriodSpend, PeriodSpend];
    return { ...status, windows: [], spend: { today, last7Days } };
  }
  const starts = meter.windows.map((window) =>
    window.usedPercent > 0 ? (window.resetsAt ?? meter.at) - windowMs(window) : now,
  );
  const spends = withThreads ? spendsSince(starts) : [];
  const windows = meter.windows.map((window, index) => ({
    ...window,
    threads: spends[index]?.threads ?? [],
  }));
  return { ...status, windows };
}

/** The files come with the last changed first. */
export const latestAccount = (files: ChangedFile[]): PlanAccount =>
  planAccount({
    cwd: ".",
    provider: readThreadMeta(files[0]?.path)?.model_provider,
    // CODEX_API_KEY in this shell says nothing of the user's other threads.
    appServer: true,
  });

/** Tried for the reading that a pace starts from; without one it starts from the window's start. */
const EARLIER_FILES = 3;

/** The store has readings only since the install, so each file's last one counts too. */
export function readMeter(
  files: ChangedFile[],
  account: PlanAccount,
  now: number,
): Meter | undefined {
  const store = existingStore();
  const stored = store && storedReadings(store, account.id);
  const latestUntil = (until: number): MeterReading | undefined => {
    let latest = stored?.(until);
    const earlier =
      until < now
        ? files.filter(({ changedAt }) => changedAt <= until).slice(0, EARLIER_FILES)
        : files;
    for (const { path, changedAt } of earlier.slice(0, LATEST_FILES)) {
      if (latest && changedAt < latest.at) break;
      const reading = lastReading(path, account);
      if (reading && reading.at <= until && reading.at > (latest?.at ?? 0)) latest = reading;
    }
    return latest;
  };
  return meterOf(latestUntil, now);
}
