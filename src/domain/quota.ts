/** One window of a plan. All times are in milliseconds. */
export interface QuotaWindow {
  windowMinutes: number;
  usedPercent: number;
  resetsAt: number | undefined;
}

/** What the provider said of the plan at one moment. */
export interface MeterReading {
  at: number;
  windows: QuotaWindow[];
}

export interface ForecastWindow extends QuotaWindow {
  /** Undefined if it lasts until its reset, or if no pace is known. */
  runsOutAt: number | undefined;
}

/** The latest reading, as it stands now. */
export interface Meter {
  at: number;
  isStale: boolean;
  windows: ForecastWindow[];
}

/** Gives the latest reading that is no later than the time. */
export type ReadingSource = (until: number) => MeterReading | undefined;

export const STALE_READING_MS = 2 * 3_600_000;
export const NEARLY_USED_PERCENT = 90;

export function meterOf(source: ReadingSource, now: number): Meter | undefined {
  const latest = source(now + CLOCK_SLACK_MS);
  if (!latest) return undefined;
  const { at } = latest;
  const isStale = now - at > STALE_READING_MS;
  const windows = latest.windows.map((read) => {
    const window = windowNow(read, at, now);
    return { runsOutAt: isStale ? undefined : forecast(window, at, source), ...window };
  });
  return { at, isStale, windows };
}

/** A window that has been reset since it was read is empty, and has no next reset yet. */
export const windowNow = (window: QuotaWindow, readAt: number, now: number): QuotaWindow =>
  (window.resetsAt ?? readAt + windowMs(window)) > now
    ? window
    : { ...window, usedPercent: 0, resetsAt: undefined };

/** The window that is nearly used, or would run out well before its reset. */
export const shortageOf = (meter: Meter | undefined): ForecastWindow | undefined =>
  meter?.isStale === false ? tightest(meter.windows.filter(isShort)) : undefined;

export const shortageAfterReset = (meter: Meter | undefined): ForecastWindow | undefined =>
  shortageOf(meter && { ...meter, windows: meter.windows.filter((one) => one.usedPercent < 100) });

export const tightest = <Window extends QuotaWindow>(windows: Window[]): Window | undefined =>
  windows.toSorted((a, b) => b.usedPercent - a.usedPercent)[0];

export const windowMs = ({ windowMinutes }: QuotaWindow): number => windowMinutes * 60_000;

/** Such as "5-hour" or "weekly". Older servers gave lengths that were a minute short. */
export function windowName({ windowMinutes }: QuotaWindow): string {
  const hours = Math.round(windowMinutes / 60);
  if (Math.abs(hours * 60 - windowMinutes) > 1 || hours < 1) return `${windowMinutes}-minute`;
  if (hours % 24 !== 0) return `${hours}-hour`;
  return { 24: "daily", 168: "weekly" }[hours] ?? `${hours / 24}-day`;
}

/** Rounded down, so that only a window that is used up reads 100%. */
export const usedShare = ({ usedPercent }: QuotaWindow): string => `${Math.floor(usedPercent)}%`;

const CLOCK_SLACK_MS = 60_000;
/** The next three are shares of a window. A fifth of a week takes in a night. */
const PACE_SHARE = 0.2;
const LEAST_PACE_SHARE = 0.02;
const WELL_BEFORE_SHARE = 0.2;
/** One busy morning says little about a week. */
const LEAST_PERCENT_TO_PACE = 50;

/** The pace is the meter's own rise: since an earlier reading, or else since the window began. */
function forecast(window: QuotaWindow, at: number, source: ReadingSource): number | undefined {
  const { usedPercent, resetsAt, windowMinutes } = window;
  if (usedPercent >= 100) return at;
  if (resetsAt === undefined) return undefined;
  const length = windowMs(window);
  const began = resetsAt - length;
  const earlier = source(at - PACE_SHARE * length);
  const before = earlier?.windows.find((other) => other.windowMinutes === windowMinutes);
  const [since, from] =
    earlier && before && earlier.at >= began && before.usedPercent <= usedPercent
      ? [earlier.at, before.usedPercent]
      : [began, 0];
  const pace = (usedPercent - from) / Math.max(at - since, LEAST_PACE_SHARE * length);
  const runsOutAt = Math.round(at + (100 - usedPercent) / pace);
  return runsOutAt < resetsAt ? runsOutAt : undefined;
}

function isShort(window: ForecastWindow): boolean {
  const { usedPercent, runsOutAt = Infinity, resetsAt = 0 } = window;
  const isEarly = resetsAt - runsOutAt >= WELL_BEFORE_SHARE * windowMs(window);
  return usedPercent >= (isEarly ? LEAST_PERCENT_TO_PACE : NEARLY_USED_PERCENT);
}
