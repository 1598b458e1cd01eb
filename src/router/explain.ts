import type { Decision } from "../domain/decision.ts";
import { formatPair } from "../domain/pairs.ts";
import { reasonSentence } from "../domain/reasons.ts";

/** A decision in plain words, built from its codes alone. */
export const explainDecision = (decision: Decision): string[] => [
  headline(decision),
  ...decision.reasons.map((code) => `  ${reasonSentence(code)}`),
];

/** A decision of the ledger. One that `continues` a turn changed its pair in mid-turn. */
type Recorded = Decision & { applied: boolean; continues?: string };

const EARLIER_TURNS = 4;

const CHOSEN: Record<Decision["method"], string> = {
  pin: "by your pin",
  hold: "by your pick",
  setting: "by your Codex config",
  advisor: "by advisor mode",
  control: "as you asked",
  floor: "by a rule",
  followup: "as a follow-up",
  scorer: "by the prompt's wording",
  classifier: "by the classifier",
};

/** The last turn in full, then a line for each of the few before it. `recent` is newest first. */
export function explainTurns(recent: Recorded[]): string[] {
  const turns: [Recorded, ...Recorded[]][] = [];
  for (const decision of recent.toReversed()) {
    // Text typed during a turn has a decision too, which is only advice.
    const begun = decision.continues && turns.find(([first]) => first.applied);
    if (begun) begun.push(decision);
    else turns.unshift([decision]);
  }
  const [last, ...earlier] = turns.slice(0, EARLIER_TURNS + 1);
  if (!last) return [];
  const [decision, ...steps] = last;
  return [
    ...explainDecision(decision),
    ...steps.map(explainStep),
    ...(earlier.length > 0 ? ["Earlier turns, the latest first:"] : []),
    ...earlier
      .flatMap(([first, ...rest]) => [headline(first), ...rest.map(explainStep)])
      .map((line) => `  ${line}`),
  ];
}

const headline = ({ route, pair, method }: Decision): string =>
  `${route} on ${formatPair(pair)}, ${CHOSEN[method]}`;

const explainStep = ({ pair, reasons }: Decision): string =>
  [`  Then on ${formatPair(pair)}.`, ...reasons.slice(-1).map(reasonSentence)].join(" ");
