import type { TurnFailure } from "../codex/app-server/protocol.ts";
import type { Config } from "../config/schema.ts";
import type { QuotaWindow } from "../domain/quota.ts";
import { mayNameReset } from "../prompt/controls/reset.ts";
import { parsePrompt } from "../prompt/parse.ts";
import { clock, duration } from "../report/status/clock.ts";

// What the launchers do when the plan's usage limit fails a turn.

export const isUsageLimit = ({ message, codexErrorInfo: name }: TurnFailure): boolean =>
  name === "usageLimitExceeded" || NAMES_USAGE_LIMIT.test(message);

/** For a try after the reset. A laptop that has just woken up may have no network yet. */
export const isWorthRetrying = (failure: TurnFailure): boolean =>
  isUsageLimit(failure) ||
  PASSES.test(`${JSON.stringify(failure.codexErrorInfo)} ${failure.message}`);

/** The user's last word on it, among the texts of one turn, beats the setting. */
export const wantsResume = ({ quota }: Config, said: string[]): boolean =>
  said
    .filter(mayNameReset)
    .map((text) => parsePrompt(text).afterReset)
    .findLast((wish) => wish !== undefined) ?? quota.autoResume;

/** The tries that a turn has had since it stopped, none of which the model answered. */
export interface Retries {
  count: number;
  toldLate: boolean;
}

export interface ResumePlan {
  /** Absent if the turn does not go on by itself. */
  next?: { at: number; retries: Retries } | undefined;
  notice?: string | undefined;
}

export interface LimitedTurn {
  failure: TurnFailure;
  /** The meter's latest reading. */
  windows: QuotaWindow[];
  now: number;
  /** Absent at the first failure. */
  retries: Retries | undefined;
  isArmed: boolean;
  /** A sentence each: how to have the turn go on, and how to cancel that. */
  advice: { toArm: string; toCancel: string };
}

export function planResume(turn: LimitedTurn): ResumePlan {
  const { failure, now, retries, isArmed, advice } = turn;
  const reset = resetOf(turn);
  const isAhead = !!reset && reset.from > now;
  const when = isAhead
    ? `resets ${clock(reset.from, now)}, in ${duration(reset.from - now)}`
    : reset
      ? "resets any moment"
      : "is reached, and your provider names no reset time";
  const { count = 0, toldLate = false } = retries ?? {};
  const lateMs = reset ? now - reset.until : Infinity;
  const pause = Math.min(
    Math.max(lateMs, LEAST_PAUSE_MS),
    LEAST_PAUSE_MS * 2 ** count,
    MOST_PAUSE_MS,
  );
  const at = isAhead ? reset.from + SLACK_MS : now + pause;
  const next = (told: boolean) => ({ at, retries: { count: count + 1, toldLate: told } });
  const goesOn = `TokenX: your usage limit ${when}. This turn ${reset ? "goes on by itself then" : "is tried again from time to time"}. ${advice.toCancel}`;
  if (!retries) {
    // Codex has the same name for an empty balance, which no wait refills.
    if (!reset && !NAMES_USAGE_LIMIT.test(failure.message)) return {};
    if (!isArmed) return { notice: `TokenX: your usage limit ${when}. ${advice.toArm}` };
    return { next: next(!reset), notice: goesOn };
  }
  if (count >= MOST_TRIES) return { notice: GAVE_UP };
  // Another window, such as the week's, may be used up too.
  if (isAhead && reset.from > now + MINUTE_MS) return { next: next(false), notice: goesOn };
  const isNews = lateMs > 0 && !toldLate;
  return { next: next(toldLate || isNews), notice: isNews ? STILL_REFUSED : undefined };
}

export const GOING_ON = "TokenX: your usage limit is reset, so this turn goes on.";

export const NO_LONGER_WAITS =
  "TokenX: another turn has begun, so nothing goes on by itself after the reset.";

const STILL_REFUSED =
  "TokenX: the turn cannot go on yet, so it is tried again at growing intervals.";
const GAVE_UP = "TokenX: this turn was refused too often, so it no longer goes on by itself.";

const NAMES_USAGE_LIMIT = /hit your usage limit/i;
const PASSES =
  /connection ?failed|stream ?disconnected|error sending request|TooManyFailed|rate ?limit|serverOverloaded|internalServerError/i;

const MINUTE_MS = 60_000;
const SLACK_MS = 1_000;
const LEAST_PAUSE_MS = 8_000;
const MOST_PAUSE_MS = 15 * MINUTE_MS;
/** About eight hours of them. */
const MOST_TRIES = 40;

/** The reset lies between the two times. Codex's message gives only its minute, the meter its second. */
function resetOf({
  failure,
  windows,
  now,
}: LimitedTurn): { from: number; until: number } | undefined {
  const minute = minuteIn(failure.message, now);
  const times = windows.flatMap(({ resetsAt, usedPercent }) => {
    const fits = minute
      ? resetsAt && resetsAt >= minute && resetsAt < minute + MINUTE_MS
      : usedPercent >= 100;
    return resetsAt && fits ? [resetsAt] : [];
  });
  if (times.length > 0) return { from: Math.max(...times), until: Math.max(...times) };
  return minute ? { from: minute, until: minute + MINUTE_MS } : undefined;
}

/** "Try again at 6:55 PM." or "… at Jan 5th, 2027 6:55 PM.", in the local time zone. */
function minuteIn(message: string, now: number): number | undefined {
  const [, day, year, time] =
    /try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  const date = day ? `${day} ${year}` : new Date(now).toDateString();
  return (time && Date.parse(`${date} ${time}`)) || undefined;
}
