import {
  type ForecastWindow,
  type Meter,
  NEARLY_USED_PERCENT,
  tightest,
  usedShare,
  windowName,
} from "../../domain/quota.ts";
import { dollars, percent } from "../format.ts";
import type { Screen } from "../terminal/table.ts";
import { bar, fit, wrap } from "../terminal/text.ts";
import type { Status } from "./build.ts";
import { clock, duration } from "./clock.ts";
import type { PeriodSpend, ThreadShare } from "./spend.ts";

export type MeterNow = Pick<Status, "meter" | "now">;

export function renderStatus(status: Status, screen: Screen): string {
  const { meter, windows, spend, now } = status;
  const blocks = windows.map((window) => [
    ...windowLines(window, status, screen),
    ...threadLines(window.threads, screen),
  ]);
  if (spend) {
    const periods = { Today: spend.today, "Last 7 days": spend.last7Days };
    for (const [name, period] of Object.entries(periods)) {
      const head = `${screen.paint("bold", name)}: ${costOf(period)} at API prices`;
      blocks.push([head, ...threadLines(period.threads, screen)]);
    }
  }
  const notes = [meter ? ageNote(meter, now) : noMeterNote(status), status.isPacing ? PACING : ""];
  blocks.push(notes.flatMap((note) => wrap(note, screen.columns)));
  return blocks.map((lines) => lines.join("\n")).join("\n\n");
}

export function renderLine({ meter, spend, now }: Status): string {
  if (!meter) return spend ? `today ${costOf(spend.today)}` : "";
  const { resetsAt } = tightest(meter.windows) ?? {};
  const parts = meter.windows.map((window) => {
    const reset = resetsAt && window.resetsAt === resetsAt ? ` until ${clock(resetsAt, now)}` : "";
    return `${windowName(window)} ${usedShare(window)}${reset}`;
  });
  return parts.join(" · ") + (meter.isStale ? ` (${duration(now - meter.at)} ago)` : "");
}

const PACING =
  "Pacing is on: TokenX goes no higher than high effort and plans no agents unless you ask.";
const NAME_COLUMNS = 14;
const USED_COLUMNS = 12;

export function windowLines(
  window: ForecastWindow,
  status: MeterNow,
  { columns, paint }: Screen,
): string[] {
  const { usedPercent, runsOutAt } = window;
  const color = usedPercent >= NEARLY_USED_PERCENT ? "red" : runsOutAt ? "yellow" : "green";
  const name = paint("bold", fit(`${windowName(window)} limit`, NAME_COLUMNS));
  const drawn = bar(usedPercent / 100, Math.max(1, columns - NAME_COLUMNS - USED_COLUMNS));
  return [
    `${name}[${paint(color, drawn)}]${usedShare(window).padStart(5)} used`,
    ...wrap(outlook(window, status), Math.max(1, columns - 2)).map((line) => `  ${line}`),
  ];
}

export function outlook(
  { usedPercent, resetsAt, runsOutAt }: ForecastWindow,
  status: MeterNow,
): string {
  const { now, meter } = status;
  if (resetsAt === undefined)
    return usedPercent ? "Its reset time is unknown." : "It has been reset.";
  const reset = `Resets ${clock(resetsAt, now)}, in ${duration(resetsAt - now)}.`;
  if (usedPercent >= 100) return `${reset} It is used up.`;
  if (meter?.isStale) return reset;
  if (runsOutAt === undefined) return `${reset} At this pace it lasts.`;
  return `${reset} At this pace it runs out ${runsOutAt > now ? clock(runsOutAt, now) : "soon"}.`;
}

const threadLines = (threads: ThreadShare[], { columns }: Screen): string[] =>
  threads.map(({ id, project, costUsd, share }) => {
    const figures = `${percent(share).padStart(6)} ${dollars(costUsd).padStart(9)}`;
    return fit(`${figures}  ${id ?? "unknown"}  ${project ?? ""}`, columns).trimEnd();
  });

export function ageNote({ at, isStale }: Meter, now: number): string {
  const age = `Read ${duration(now - at)} ago`;
  return isStale ? `${age}, so more may be used by now. Your next turn renews it.` : `${age}.`;
}

const noMeterNote = ({ isLoggedIn }: Status): string =>
  isLoggedIn
    ? "Codex has no reading of this login's limits yet. Your next turn brings one."
    : "No plan limits are reported here, so this shows spend. `tokenx report` has more.";

const costOf = ({ costUsd, unpricedTokens }: PeriodSpend): string =>
  dollars(costUsd) + (unpricedTokens > 0 ? "+" : "");
