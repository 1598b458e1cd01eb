import type { Config } from "../config/schema.ts";
import type { Catalog } from "../domain/catalog.ts";
import { effortRank, familyOf, formatPair } from "../domain/pairs.ts";
import { billFor, priceOf } from "../domain/prices.ts";
import { ROLES } from "../domain/roles.ts";
import type { TokenUsage } from "../domain/usage.ts";
import { NO_USAGE } from "../domain/usage.ts";
import { switchTokensOn } from "../router/context/switch.ts";
import { isAutomatic } from "../router/selection.ts";
import { CHILD_ROLE, ROOT_ROLE } from "../usage/header.ts";
import type { Span } from "../usage/spans.ts";
import { baselineOfTurn } from "./baseline.ts";
import { effortFactors, middleOf, savingBetween } from "./estimate/effort.ts";
import { todaysPair } from "./estimate/today.ts";
import { entryOf } from "./groups.ts";
import { rounded, withoutSwitch } from "./spend.ts";
import type { JoinedTurn, TurnPart } from "./turns.ts";
import type { Baseline, Saving } from "./types.ts";

const ASSUMPTION =
  "Assumes that the baseline would have kept its cache through each switch and needed no TokenX call. Effort runs from only the output changing to the whole turn changing, by published cost ratios. A pair that you chose earns nothing, and what compaction and waiting saved is not counted.";

/** Prices the turns that TokenX ran on the baseline. */
export class SavingEstimate {
  private readonly baselines = new Map<string, { baseline: Baseline; turns: number }>();
  private spentUsd = 0;
  private readonly onBaseline = { low: 0, high: 0 };
  private sameTokensUsd = 0;
  private requestsAtHigherEffort = 0;
  private requestsAtLowerEffort = 0;

  constructor(
    private readonly baseline: Baseline,
    private readonly config: Config,
    private readonly catalog: Catalog,
  ) {}

  /** Takes all of a thread's turns, since a switch before the period still weighs on it. */
  addThread(turns: JoinedTurn[], isInPeriod: (part: TurnPart) => boolean): void {
    const instructions = new SwitchInstructions();
    for (const turn of turns) {
      const { decision } = turn;
      const baseline = baselineOfTurn(decision?.usual, this.baseline, this.config, this.catalog);
      if (decision?.applied && turn.parts.some(isInPeriod)) {
        entryOf(this.baselines, formatPair(baseline), () => ({ baseline, turns: 0 })).turns++;
      }
      const isOurs = !!decision?.applied && isAutomatic(decision);
      for (const part of turn.parts) {
        const { span, role, transcript } = part;
        const usage = role === ROOT_ROLE ? instructions.without(span, isOurs) : withoutSwitch(span);
        const counts = decision?.applied || !transcript || this.baseline.source === "option";
        const usd = counts && isInPeriod(part) ? this.costOn(span.model, span, span) : undefined;
        // What has no price is left out of both sides.
        if (usd === undefined) continue;
        if (transcript) this.sameTokensUsd += this.costOn(this.baseline.model, usage, span) ?? 0;
        if (transcript && !decision?.applied) continue;
        this.spentUsd += usd;
        if (isOurs && this.isPriced(baseline) && followsRoute(part, turn))
          this.addOnBaseline(baseline, span, usage);
        else if (transcript) this.addRange(usd, usd);
      }
    }
  }

  result(): Saving {
    const { onBaseline, spentUsd } = this;
    const used = [...this.baselines.values()].sort((a, b) => b.turns - a.turns);
    const baseline = used[0]?.baseline ?? this.baseline;
    const turns = used.reduce((sum, one) => sum + one.turns, 0);
    const isPriced = this.isPriced(baseline);
    const range = isPriced
      ? savingBetween(onBaseline.low - spentUsd, onBaseline.high - spentUsd)
      : { estimatedSavingUsd: null, lowUsd: null, highUsd: null };
    return {
      isEstimate: true,
      baseline,
      turns,
      byBaseline: used.map((one) => ({ ...one.baseline, turns: one.turns })),
      baselineUsd: isPriced ? rounded(middleOf(onBaseline)) : null,
      ...range,
      onDecidedTurnsUsd: range.estimatedSavingUsd,
      ...(baseline.source === "option" && { sameTokensUsd: rounded(this.sameTokensUsd) }),
      requestsAtHigherEffort: this.requestsAtHigherEffort,
      requestsAtLowerEffort: this.requestsAtLowerEffort,
      assumption: ASSUMPTION,
    };
  }

  private isPriced({ model }: Baseline): boolean {
    return priceOf(model, this.config.prices) !== undefined;
  }

  private addOnBaseline(baseline: Baseline, span: Span, usage: TokenUsage): void {
    const { config, catalog } = this;
    const ran = { ...todaysPair(span, config, catalog), model: span.model };
    // Another release of the same model earns no credit, unless --baseline names it.
    const isSame =
      baseline.source !== "option" &&
      familyOf(baseline.model) &&
      familyOf(baseline.model) === familyOf(span.model);
    const pair = {
      model: isSame ? span.model : baseline.model,
      effort: baseline.effort ?? ran.effort,
    };
    const usd = this.costOn(pair.model, usage, span) ?? 0;
    const output = { ...NO_USAGE, outputTokens: usage.outputTokens };
    const outputShare = usd && (this.costOn(pair.model, output, span) ?? 0) / usd;
    const { low, high } = effortFactors(ran, pair, outputShare);
    this.addRange(usd * low, usd * high);
    const ranks = [ran, pair].map(({ effort }) => effortRank(effort)) as [number, number];
    if (ranks.includes(-1)) return;
    if (ranks[0] > ranks[1]) this.requestsAtHigherEffort += span.requests;
    if (ranks[0] < ranks[1]) this.requestsAtLowerEffort += span.requests;
  }

  private addRange(low: number, high: number): void {
    this.onBaseline.low += low;
    this.onBaseline.high += high;
  }

  private costOn(model: string, usage: TokenUsage, span: Span): number | undefined {
    return billFor(model, usage, span, this.config.prices)?.usd;
  }
}

/** Whether TokenX chose this part's model. One of the user's own agents may have its own. */
function followsRoute({ span, role, transcript }: TurnPart, { ran }: JoinedTurn): boolean {
  if (!transcript) return false;
  if (role === CHILD_ROLE) return span.model === ran?.model && span.effort === ran.effort;
  return role === ROOT_ROLE || role === "review" || ROLES.some((planned) => planned === role);
}

/** Codex adds instructions at each change of model, which the baseline would not have carried. */
class SwitchInstructions {
  private tokens = 0;
  private previous: Span | undefined;

  without(span: Span, isOurSwitch: boolean): TokenUsage {
    const { previous } = this;
    this.previous = span;
    const usage = withoutSwitch(span);
    // Only a compaction makes a thread's requests this much smaller, and it removes them.
    if (previous && sizeOf(span) < sizeOf(previous) * 0.6) this.tokens = 0;
    const carried = Math.min(this.tokens, usage.cachedInputTokens / span.requests);
    const isNew = isOurSwitch && previous && previous.model !== span.model;
    const fresh = usage.inputTokens - usage.cachedInputTokens;
    const added = isNew ? Math.min(switchTokensOn(undefined), fresh) : 0;
    this.tokens += added;
    const cached = Math.min(
      usage.cachedInputTokens,
      carried * span.requests + added * (span.requests - 1),
    );
    return {
      inputTokens: usage.inputTokens - cached - added,
      cachedInputTokens: usage.cachedInputTokens - cached,
      cacheWriteTokens: Math.max(0, usage.cacheWriteTokens - added),
      outputTokens: usage.outputTokens,
    };
  }
}

const sizeOf = ({ inputTokens, requests }: Span): number => inputTokens / requests;
