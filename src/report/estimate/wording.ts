import { familyOf, formatPair } from "../../domain/pairs.ts";
import { ROUTES } from "../../domain/routes.ts";
import { count, dollars, percent } from "../format.ts";
import type { Baseline, Lever, SavingRange, UsageReport, WhatIf } from "../types.ts";

/** A saving in words. The terminal and the page say the same. */
export interface Estimate {
  label: string;
  amount: string;
  sign: number;
  /** The range, and what the amount is measured against. */
  against: string;
  /** What the reader must know to believe it, most telling first. */
  notes: string[];
  assumption: string;
}

export interface LeverRow {
  label: string;
  what: string;
  amount: string;
  share: string;
  sign: number;
}

const SOURCES: Record<Baseline["source"], string> = {
  option: "",
  "codex-config": ", as in your Codex config",
  assumed: ", which is Codex's default model",
  recorded: ", as your Codex settings were then",
};

const LEVERS: Record<Lever, [label: string, what: string]> = {
  context: ["Context", "compacting when that pays"],
  waiting: ["Waiting", "no polling for slow commands"],
  model: ["Model", "a model to suit each prompt"],
  effort: ["Effort", "an effort to suit each prompt"],
};

const ASTRA_BASELINE =
  "That includes the lower price of models less capable than Astra, which /model gives you without TokenX. --baseline sol/medium shows the saving against Sol.";

/** Undefined for someone whose turns TokenX did not run. */
export function savingEstimate({ saving }: UsageReport): Estimate | undefined {
  const { baseline, baselineUsd, estimatedSavingUsd, lowUsd, highUsd, turns, assumption } = saving;
  if (turns === 0) return undefined;
  const own =
    saving.byBaseline.length > 1
      ? `what your Codex settings named for each, most often ${formatPair(baseline)}`
      : `${formatPair(baseline)}${SOURCES[baseline.source]}`;
  const scope = `the ${count(turns, "turn")} that TokenX ran, against ${own}.`;
  if (estimatedSavingUsd === null || lowUsd === null || highUsd === null) {
    const notes = ["That model has no price. Pick another with --baseline."];
    const against = `On ${scope}`;
    return {
      label: "Estimated saving so far",
      amount: "unknown",
      sign: 0,
      against,
      notes,
      assumption: "",
    };
  }
  const range = { estimatedSavingUsd, lowUsd, highUsd };
  const isAstrasPrice =
    saving.byBaseline.some(({ model }) => familyOf(model) === "astra") && estimatedSavingUsd > 0;
  const notes = isAstrasPrice ? [ASTRA_BASELINE] : [];
  return { ...inWords(range, baselineUsd ?? 0, " so far", scope), notes, assumption };
}

/** Undefined where no turn could be replayed. */
export function whatIfEstimate(whatIf: WhatIf): Estimate | undefined {
  if (whatIf.actualUsd === 0) return undefined;
  const base = dollars(whatIf.actualUsd);
  const scope = whatIf.isRepriced
    ? `turns that would cost ${base} without TokenX on today's model of the same family. Spent is at the prices of the models that ran. All below it is at today's, so a change of price counts as no saving.`
    : `turns that cost ${base} as they ran, at the price of today's model of the same family.`;
  const routes = ROUTES.map((route) => `${route} ${formatPair(whatIf.routes[route])}`);
  return {
    ...inWords(whatIf, whatIf.actualUsd, " with TokenX", scope),
    notes: [...modelNotes(whatIf), ...leftOutNotes(whatIf), `Routes: ${routes.join(", ")}.`],
    assumption: whatIf.assumption,
  };
}

export const nothingToReplay = (whatIf: WhatIf): string =>
  ["There is no turn here that TokenX would change.", ...leftOutNotes(whatIf)].join(" ");

export const leverRows = ({ levers, actualUsd, contextEnabled }: WhatIf): LeverRow[] =>
  Object.entries(levers).map(([lever, range]) => {
    const [label, what] = LEVERS[lever as Lever];
    const isOff = !contextEnabled && (lever === "context" || lever === "waiting");
    return {
      label,
      what: isOff ? "off: context.enabled is false" : what,
      amount: rangeText(range, dollars),
      share: rangeText(range, (usd) => percent(usd / actualUsd)),
      sign: signOf(range),
    };
  });

function inWords(range: SavingRange, base: number, whose: string, scope: string) {
  const { estimatedSavingUsd: usd, lowUsd, highUsd } = range;
  const money = (value: number): string => dollars(Math.abs(value));
  const share = (value: number): string => (base > 0 ? percent(Math.abs(value) / base) : "");
  const sized = (value: number): string => money(value) + (base > 0 ? ` (${share(value)})` : "");
  // Small sums can round to the same cents, and still differ in their shares.
  const end = money(lowUsd) === money(highUsd) ? share : sized;
  const [least, most] = highUsd > 0 ? [end(lowUsd), end(highUsd)] : [end(highUsd), end(lowUsd)];
  let lead = least === most ? "On" : `Between ${least} and ${most}, on`;
  if (lowUsd < 0 && highUsd > 0)
    lead = `Between a loss of ${sized(lowUsd)} and a saving of ${sized(highUsd)}, on`;
  return {
    label: `Estimated ${usd < 0 ? "loss" : "saving"}${whose}`,
    amount: sized(usd),
    sign: signOf(range),
    against: `${lead} ${scope}`,
  };
}

/** A model's price is no saving like the others: it comes with another model's work. */
function modelNotes({ modelSavingUsdByFamily, actualUsd, advisorMode }: WhatIf): string[] {
  const { astra = 0, terra = 0, luna = 0 } = modelSavingUsdByFamily;
  const least = actualUsd / 100;
  const movedUp = (usd: number, name: string): string | false =>
    -usd > least &&
    `Moving work up from ${name} costs ${dollars(-usd)} of the model line. That buys a more capable model.`;
  return [
    astra > least &&
      `Leaving Astra saves ${dollars(astra)} of the model line. That is a less capable model's price, which /model gives you without TokenX.`,
    advisorMode &&
      "Advisor mode keeps every turn on Luna, a far less capable model, and what Sol's advice costs is not counted.",
    movedUp(terra, "Terra"),
    movedUp(luna, "Luna"),
  ].filter((note) => note !== false);
}

function leftOutNotes({ routedPrompts, skippedPrompts, desktopPrompts }: WhatIf): string[] {
  const others = skippedPrompts - desktopPrompts;
  return [
    routedPrompts > 0 && `Left out: ${count(routedPrompts, "prompt")} that TokenX already ran.`,
    others > 0 &&
      `Left alone: ${count(others, "prompt")}, on a model outside Codex's catalog or too long to route.`,
    desktopPrompts > 0 &&
      `Only compacted: ${count(desktopPrompts, "prompt")} from the desktop app, which TokenX does not route.`,
  ].filter((note) => note !== false);
}

function rangeText({ lowUsd, highUsd }: SavingRange, format: (usd: number) => string): string {
  const [low, high] = [format(lowUsd), format(highUsd)];
  return low === high ? low : `${low} to ${high}`;
}

/** 0 where the range takes in both a loss and a saving. */
const signOf = ({ lowUsd, highUsd }: SavingRange): number =>
  lowUsd > 0 ? 1 : highUsd < 0 ? -1 : 0;
