import { TokenXError } from "../domain/errors.ts";

export interface PeriodOptions {
  since?: string | undefined;
  until?: string | undefined;
  days?: string | undefined;
}

/** Milliseconds, from `from` up to but not including `to`. */
export interface Period {
  from: number;
  to: number;
}

export const ALL_TIME: Period = { from: 0, to: Number.MAX_SAFE_INTEGER };

const MAX_COUNT = 10_000;

export function parsePeriod({ since, until, days }: PeriodOptions, now = Date.now()): Period {
  const last = until === undefined ? undefined : parseDay("--until", until);
  const to = last === undefined ? ALL_TIME.to : midnight(last, 1);
  if (days !== undefined)
    return { from: midnight(last ?? now, 1 - parseCount("--days", days)), to };
  const from = since === undefined ? ALL_TIME.from : parseSince(since, now);
  if (from >= to) throw invalid(`--since ${since} is later than --until ${until}.`);
  return { from, to };
}

export const includes = ({ from, to }: Period, at: number): boolean => at >= from && at < to;

/** The day in the user's time zone, as YYYY-MM-DD. */
export function dayOf(at: number): string {
  if (!includes(lastDay, at)) {
    const date = new Date(at);
    const name = `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
    Object.assign(lastDay, { from: midnight(at, 0), to: midnight(at, 1), name });
  }
  return lastDay.name;
}

/** The local day and time, as YYYY-MM-DD HH:MM. */
export function minuteOf(at: number): string {
  const date = new Date(at);
  return `${dayOf(at)} ${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
}

export function parseCount(option: string, text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_COUNT) return Number(text);
  throw invalid(`${option} takes a whole number from 1 to ${MAX_COUNT}, not "${text}".`);
}

const lastDay = { from: 0, to: 0, name: "" };

const UNIT_MINUTES: Record<string, number> = { m: 1, h: 60, d: 1440, w: 10_080 };
const QUARTER_HOUR_MS = 15 * 60_000;

function parseSince(text: string, now: number): number {
  const [, amount, unit = ""] = /^([1-9]\d{0,3})([mhdw])$/.exec(text) ?? [];
  const minutes = Number(amount) * (UNIT_MINUTES[unit] ?? 0);
  if (!minutes) return parseDay("--since", text, ", or a time back from now such as 5h, 90m or 7d");
  // Requests are summed by the quarter of an hour.
  return Math.max(0, Math.floor((now - minutes * 60_000) / QUARTER_HOUR_MS) * QUARTER_HOUR_MS);
}

function parseDay(option: string, text: string, alternative = ""): number {
  const [, year, month, day] = /^(\d{4})-?(\d\d)-?(\d\d)$/.exec(text) ?? [];
  const at = new Date(Number(year), Number(month) - 1, Number(day)).getTime();
  if (!Number.isNaN(at) && dayOf(at) === `${year}-${month}-${day}`) return at;
  throw invalid(`${option} takes a date such as 2027-01-31${alternative}, not "${text}".`);
}

// By the calendar, since a day on which the clocks change is not 24 hours long.
function midnight(at: number, daysLater: number): number {
  const date = new Date(at);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater).getTime();
}

const twoDigits = (value: number): string => String(value).padStart(2, "0");

const invalid = (message: string): TokenXError => new TokenXError("invalid_input", message);
