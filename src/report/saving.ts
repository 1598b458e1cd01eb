import { valuesInUserFile } from "../codex/config-profile.ts";
import { toCode } from "../codex/transcript/rows.ts";
import { KNOWN_SLUGS } from "../domain/catalog.ts";
import { TokenXError } from "../domain/errors.ts";
import { EFFORTS, effortRank, FAMILIES, type ModelChoice } from "../domain/pairs.ts";
import { billFor, type PriceOverrides, priceOf } from "../domain/prices.ts";
import { rounded, withoutSwitch } from "./spend.ts";
import type { TurnPart } from "./turns.ts";
import type { Baseline, Saving } from "./types.ts";

const ASSUMPTION =
  "Assumes that the baseline would have used the same tokens, kept its cache through each switch and needed no TokenX call. A model or effort changes the token count, and that is not priced.";

const ASSUMED: Baseline = { model: KNOWN_SLUGS.sol, effort: "low", source: "assumed" };

/** Reads `MODEL` or `MODEL/EFFORT`, where the model is a family or a priced slug. */
export function parseBaseline(text: string, prices: PriceOverrides): Baseline {
  const effort = EFFORTS.find((name) => text.toLowerCase().endsWith(`/${name}`));
  const name = effort ? text.slice(0, -effort.length - 1) : text;
  const model = findPriced(name, prices);
  if (model) return { model, effort, source: "option" };
  throw new TokenXError(
    "invalid_input",
    `--baseline takes MODEL or MODEL/EFFORT, and ${faultIn(name, prices)}`,
  );
}

function faultIn(name: string, prices: PriceOverrides): string {
  const [, model, effort] = /^(.+)\/([^/]*)$/.exec(name) ?? [];
  return model && findPriced(model, prices)
    ? `"${effort}" is not an effort. Use ${EFFORTS.join(", ")}.`
    : `"${name}" is not a model with a price. Use ${FAMILIES.join(", ")} or a slug; add other models under "prices" in TokenX's config.`;
}

function findPriced(name: string, prices: PriceOverrides): string | undefined {
  const family = FAMILIES.find((candidate) => candidate === name.toLowerCase());
  const candidates = family ? [KNOWN_SLUGS[family]] : [name, name.toLowerCase()];
  return candidates.find((slug) => priceOf(slug, prices));
}

export function defaultBaseline(
  warn: (message: string) => void,
  configured?: Partial<ModelChoice>,
): Baseline {
  try {
    const values = configured ? {} : valuesInUserFile();
    const { model, effort } = configured ?? {
      model: toCode(values.model),
      effort: toCode(values.model_reasoning_effort),
    };
    if (model) return { model, effort, source: "codex-config" };
    return { ...ASSUMED, effort: effort ?? ASSUMED.effort };
  } catch {
    warn("Codex's config.toml cannot be read as TOML, so the baseline is assumed.");
    return ASSUMED;
  }
}

/** Prices the same work on the baseline. */
export class SavingEstimate {
  private baselineUsd = 0;
  private savingUsd = 0;
  private onDecidedTurnsUsd = 0;
  private requestsAtHigherEffort = 0;
  private requestsAtLowerEffort = 0;

  constructor(
    private readonly baseline: Baseline,
    private readonly prices: PriceOverrides,
  ) {}

  /** For priced parts only: what has no price is left out of both sides. */
  add({ span, transcript }: TurnPart, usd: number, decided: boolean): void {
    const bill = transcript && billFor(this.baseline.model, withoutSwitch(span), span, this.prices);
    const baselineUsd = bill?.usd ?? 0;
    this.baselineUsd += baselineUsd;
    this.savingUsd += baselineUsd - usd;
    if (decided || !transcript) this.onDecidedTurnsUsd += baselineUsd - usd;
    const order = transcript ? compareEfforts(span, this.baseline) : 0;
    if (order > 0) this.requestsAtHigherEffort += span.requests;
    if (order < 0) this.requestsAtLowerEffort += span.requests;
  }

  result(): Saving {
    const priced = priceOf(this.baseline.model, this.prices) !== undefined;
    const dollars = (value: number): number | null => (priced ? rounded(value) : null);
    return {
      isEstimate: true,
      baseline: this.baseline,
      baselineUsd: dollars(this.baselineUsd),
      estimatedSavingUsd: dollars(this.savingUsd),
      onDecidedTurnsUsd: dollars(this.onDecidedTurnsUsd),
      requestsAtHigherEffort: this.requestsAtHigherEffort,
      requestsAtLowerEffort: this.requestsAtLowerEffort,
      assumption: ASSUMPTION,
    };
  }
}

function compareEfforts(a: ModelChoice, b: ModelChoice): number {
  const [first, second] = [effortRank(a.effort ?? ""), effortRank(b.effort ?? "")];
  return first < 0 || second < 0 ? 0 : first - second;
}
