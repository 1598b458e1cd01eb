import type { Bill } from "../domain/prices.ts";
import type { TokenUsage } from "../domain/usage.ts";
import type { Span } from "../usage/spans.ts";
import type { Spend } from "./types.ts";

/** A running sum of spans and their bills. */
export class Sum {
  requests = 0;
  inputTokens = 0;
  cachedInputTokens = 0;
  cacheWriteTokens = 0;
  outputTokens = 0;
  usd = 0;
  credits = 0;
  unpricedTokens = 0;

  add(span: TokenUsage & Pick<Span, "requests">, bill: Bill | undefined): void {
    this.requests += span.requests;
    this.inputTokens += span.inputTokens;
    this.cachedInputTokens += span.cachedInputTokens;
    this.cacheWriteTokens += span.cacheWriteTokens;
    this.outputTokens += span.outputTokens;
    if (bill) {
      this.usd += bill.usd;
      this.credits += bill.credits;
    } else this.unpricedTokens += tokensOf(span);
  }

  toSpend(): Spend {
    const { requests, inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens } = this;
    const unpriced = this.unpricedTokens > 0 && this.unpricedTokens === tokensOf(this);
    return {
      requests,
      inputTokens,
      cachedInputTokens,
      cacheWriteTokens,
      outputTokens,
      cacheHitRate: inputTokens > 0 ? rounded(cachedInputTokens / inputTokens) : 0,
      costUsd: unpriced ? null : rounded(this.usd),
      credits: rounded(this.credits),
      unpricedTokens: this.unpricedTokens,
    };
  }
}

export const newSum = (): Sum => new Sum();

export const tokensOf = (usage: TokenUsage): number => usage.inputTokens + usage.outputTokens;

export const costliestFirst = (a: Spend, b: Spend): number =>
  (b.costUsd ?? 0) - (a.costUsd ?? 0) || tokensOf(b) - tokensOf(a);

/** Drops the noise of floating-point sums, and with it any negative zero. */
export const rounded = (value: number): number => Math.round(value * 1e9) / 1e9 + 0;

/** The span's usage if the cache had served what a switch made it miss. */
export const withoutSwitch = (span: Span): TokenUsage =>
  span.switched ? withCached(span, span.missedTokens) : span;

/** The usage if the cache had served so many more tokens. */
export const withCached = (usage: TokenUsage, tokens: number): TokenUsage => ({
  inputTokens: usage.inputTokens,
  cachedInputTokens: usage.cachedInputTokens + tokens,
  cacheWriteTokens: Math.max(0, usage.cacheWriteTokens - tokens),
  outputTokens: usage.outputTokens,
});
