import { formatPair } from "../domain/pairs.ts";
import { tightest, windowMs, windowName } from "../domain/quota.ts";
import { cost, count, dollars, percent, whole } from "./format.ts";
import { minuteOf } from "./period.ts";
import { tokensOf } from "./spend.ts";
import { ageNote } from "./status/view.ts";
import type { Cause, CostlyTurn, ThreadReport, TurnReport, UsageReport } from "./types.ts";

// The terminal and the page say the same.

export interface Fact {
  label: string;
  text: string;
  flagged?: boolean;
}

export const causesTitle = ({ shareOf }: UsageReport): string =>
  `Where ${shareOf === "credits" ? "the credits" : "it"} went (the shares overlap)`;

const CAUSE_LABELS: Record<Cause, string> = {
  largeContexts: "Contexts over 100K",
  cacheMisses: "Cache misses",
  polls: "Polling for commands",
  children: "Sub-agents, reviews",
  effort: "Effort above medium",
  fast: "Fast",
};
const MAX_MISMATCHES = 3;

export function periodText({ period, byDay }: UsageReport): string {
  const start = period.from && minuteOf(Date.parse(period.from)).replace(" 00:00", "");
  const first = start ?? byDay[0]?.day;
  const last = period.until ?? (start === period.since ? byDay.at(-1)?.day : undefined);
  let days = first === last ? (first ?? "all time") : `${first} to ${last}`;
  if (!first !== !last) days = first ? `since ${first}` : `until ${last}`;
  return `${days} (${period.timeZone})`;
}

export function scopeText(report: UsageReport): string {
  const { project, threadId } = report;
  const folder = project !== undefined && `in ${project ?? "one project"}`;
  return [periodText(report), folder, threadId && `thread ${shortId(threadId)}`]
    .filter(Boolean)
    .join(", ");
}

/** Says how much of the usage the cost leaves out, if any. */
export function unpricedText({ totals }: UsageReport): string | undefined {
  if (totals.unpricedTokens === 0) return undefined;
  if (totals.costUsd === null) return "None of these models has a price.";
  const share = shareText(totals.unpricedTokens / tokensOf(totals));
  return `That leaves out ${share} of the tokens, whose models have no price.`;
}

/** How old the reading is and, where the report covers more, how to see the fullest window alone. */
export function meterNote({ meter, period }: UsageReport): string {
  if (!meter) return "";
  const { now } = meter;
  const window = tightest(meter.windows);
  const age = ageNote(meter, now);
  if (!window?.resetsAt || !window.usedPercent) return age;
  const hours = Math.max(1, Math.ceil((now - window.resetsAt + windowMs(window)) / 3_600_000));
  const isLonger = !period.from || now - Date.parse(period.from) > (hours + 1) * 3_600_000;
  return isLonger
    ? `${age} For the ${windowName(window)} window alone, use --since ${hours}h.`
    : age;
}

/** The largest first. */
export const causeRows = ({ causes }: UsageReport) =>
  Object.entries(causes)
    .map(([cause, { costUsd, share }]) => ({
      label: CAUSE_LABELS[cause as Cause],
      share,
      cells: [shareText(share), dollars(costUsd)],
    }))
    .sort((a, b) => b.share - a.share);

/** Never 0% for something, nor 100% for less than all. */
export function shareText(share: number): string {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : percent(share);
}

export const turnName = ({ threadId, number }: CostlyTurn): string =>
  threadId === null ? "no thread" : `${shortId(threadId)} turn ${number}`;

export function facts({ switches, overhead, routing, saving }: UsageReport): Fact[] {
  const { turns, decidedTurns, mismatchedTurns, mismatches, deniedSpawns, deniedByCode } = routing;
  const lost = `${whole(switches.count)}, which lost ${dollars(switches.costUsd)} of cache`;
  const list: Fact[] = [{ label: "Model switches", text: switches.count > 0 ? lost : "none" }];
  if (saving.sameTokensUsd !== undefined) {
    const text = `${dollars(saving.sameTokensUsd)} for the same tokens on ${saving.baseline.model}`;
    list.push({ label: "Baseline", text });
  }
  if (decidedTurns + overhead.requests + deniedSpawns === 0) return list;

  const codes = Object.entries(deniedByCode).map(([code, times]) => `${code} ${whole(times)}`);
  list.push(
    { label: "Turns decided", text: `${whole(decidedTurns)} of ${whole(turns)}` },
    { label: "TokenX's calls", text: `${whole(overhead.requests)}, which cost ${cost(overhead)}` },
    {
      label: "Spawns denied",
      text: deniedSpawns > 0 ? `${whole(deniedSpawns)} (${codes.join(", ")})` : "none",
    },
  );
  if (mismatchedTurns === 0) return list;
  const text = `${count(mismatchedTurns, "turn")} ran on another model or effort than TokenX chose`;
  return list.concat(
    { label: "Flagged", text, flagged: true },
    mismatches.slice(0, MAX_MISMATCHES).map(({ decided, ran, applied, turns }) => ({
      label: "",
      text: `${whole(turns)} × ${decided} ${applied ? "set" : "advised"}, ${ran} ran`,
    })),
  );
}

// The end of the id, since its start is a time that neighbouring threads share.
export const threadName = ({ threadId, project }: ThreadReport): string =>
  threadId === null ? "outside any thread" : `${shortId(threadId)} ${project ?? ""}`.trim();

export const shortId = (id: string): string => id.slice(-8).replace(/[^\w-]/g, "?");

export function turnNote({ mismatch, decided, ran, wouldRun }: TurnReport): string | undefined {
  if (wouldRun) return `would be ${wouldRun.route} on ${formatPair(wouldRun.pair)}`;
  if (!mismatch || !decided || !ran) return undefined;
  return `${formatPair(decided)} was decided, ${formatPair(ran)} ran`;
}
