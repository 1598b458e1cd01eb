import { formatPair } from "../domain/pairs.ts";
import { cost, count, dollars, percent, whole } from "./format.ts";
import type { Baseline, ThreadReport, TurnReport, UsageReport, WhatIf } from "./types.ts";

/** A saving in words. The terminal and the page say the same. */
export interface Estimate {
  label: string;
  amount: string;
  sign: number;
  against: string;
  assumption: string;
}

export interface Fact {
  label: string;
  text: string;
  flagged?: boolean;
}

const SOURCES: Record<Baseline["source"], string> = {
  option: "",
  "codex-config": ", from your Codex config",
  assumed: ", as Codex's config names no model",
};
const MAX_MISMATCHES = 3;

export function periodText({ period, byDay }: UsageReport): string {
  const first = period.since ?? byDay[0]?.day;
  const last = period.until ?? byDay.at(-1)?.day;
  let days = first === last ? (first ?? "all time") : `${first} to ${last}`;
  if (!first !== !last) days = first ? `since ${first}` : `until ${last}`;
  return `${days} (${period.timeZone})`;
}

export function savingEstimate({ saving, routing }: UsageReport): Estimate {
  const { baseline, baselineUsd, estimatedSavingUsd: usd, onDecidedTurnsUsd } = saving;
  const against = `against ${formatPair(baseline)}${SOURCES[baseline.source]}`;
  const label = "Estimated saving";
  if (usd === null) {
    const assumption = "That model is unpriced. Pick another with --baseline.";
    return { label, amount: "unknown", sign: 0, against, assumption };
  }
  const { requestsAtHigherEffort: higher, requestsAtLowerEffort: lower } = saving;
  const notes = [
    routing.decidedTurns === 0
      ? "TokenX decided none of these turns."
      : `TokenX's turns account for ${dollars(onDecidedTurnsUsd ?? 0)} of it.`,
    saving.assumption,
    higher + lower > 0 &&
      `Effort was higher on ${count(higher, "request")}, lower on ${whole(lower)}.`,
  ];
  const assumption = notes.filter(Boolean).join(" ");
  return { label, ...amountOf(usd, baselineUsd ?? 0), against, assumption };
}

export function whatIfEstimate(whatIf: WhatIf): Estimate {
  const { prompts, unsurePrompts, skippedPrompts, actualUsd } = whatIf;
  const notes = [
    whatIf.assumption,
    unsurePrompts > 0 &&
      `The classifier would have been asked about ${count(unsurePrompts, "prompt")}.`,
    skippedPrompts > 0 && `${count(skippedPrompts, "prompt")} would have been left alone.`,
  ];
  return {
    label: "Estimated saving with TokenX",
    ...amountOf(whatIf.estimatedSavingUsd, actualUsd),
    against: `on ${count(prompts, "prompt")} that cost ${dollars(actualUsd)}`,
    assumption: notes.filter(Boolean).join(" "),
  };
}

export function facts({ switches, overhead, routing }: UsageReport): Fact[] {
  const { turns, decidedTurns, mismatchedTurns, mismatches, deniedSpawns, deniedByCode } = routing;
  const lost = `${whole(switches.count)}, which lost ${dollars(switches.costUsd)} of cache`;
  const list: Fact[] = [{ label: "Model switches", text: switches.count > 0 ? lost : "none" }];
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
  const text = `${count(mismatchedTurns, "turn")} ran on another pair than the one decided`;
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

function amountOf(usd: number, base: number): Pick<Estimate, "amount" | "sign"> {
  const share = base > 0 ? ` (${percent(usd / base)})` : "";
  return { amount: dollars(usd) + share, sign: Math.sign(usd) };
}
