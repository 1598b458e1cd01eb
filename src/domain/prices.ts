import { PRICES, type Price, TIERS } from "./price-table.ts";
import type { TokenUsage } from "./usage.ts";

export type { Price };

export type PriceOverrides = Readonly<Record<string, Price>>;

export const LONG_CONTEXT_TOKENS = 272_000;
export const CACHE_LIFETIME_MS = 30 * 60_000;
export const CREDITS_PER_USD = 25;

/** An unknown model is unpriced, never free. */
export function priceOf(model: string, overrides: PriceOverrides): Price | undefined {
  const own = Object.hasOwn(overrides, model) ? overrides[model] : PRICES.get(model);
  if (own) return own;
  const plain = plainSlug(model);
  const price = plain === model ? undefined : priceOf(plain, overrides);
  return price && BEDROCK_IN_ONE_REGION.test(model) ? scaled(price, 1.1) : price;
}

/** OpenAI's own name for a model that a gateway or Bedrock has prefixed, or that carries a date. */
export const plainSlug = (model: string): string =>
  model.replace(/^(?:[\w-]+[./])?openai[./]|-\d{4}-\d\d-\d\d$/g, "");

/** Dollars for tokens billed at one rate. The default is right for the usage of one request. */
export function costUsd(
  price: Price,
  usage: TokenUsage,
  { longContext = usage.inputTokens > LONG_CONTEXT_TOKENS } = {},
): number {
  const fresh = Math.max(0, usage.inputTokens - usage.cachedInputTokens - usage.cacheWriteTokens);
  const input =
    fresh * price.input +
    usage.cachedInputTokens * price.cached +
    usage.cacheWriteTokens * (price.cacheWrite ?? price.input);
  const output = usage.outputTokens * price.output;
  return (longContext && !price.isFlat ? input * 2 + output * 1.5 : input + output) / 1e6;
}

/** When and how a run of requests was served. */
export interface Service {
  at: number;
  tier: string;
  longContext: boolean;
}

export interface Bill {
  usd: number;
  /** What a ChatGPT plan's included usage is charged instead; 0 for a model of another company. */
  credits: number;
}

/** Applies every rate rule. Undefined for an unpriced model. */
export function billFor(
  model: string,
  usage: TokenUsage,
  service: Service,
  overrides: PriceOverrides,
): Bill | undefined {
  const price = priceOf(model, overrides);
  if (!price) return undefined;
  if (model.startsWith("deepseek-")) {
    const discounted = !Object.hasOwn(overrides, model) && !isDeepSeekPeak(service.at);
    return {
      usd: costUsd(price, usage, { longContext: false }) / (discounted ? 2 : 1),
      credits: 0,
    };
  }
  const tier = TIERS.get(service.tier) ?? { usd: 1, plan: 1 };
  // The one model whose Fast tier has a rate of its own.
  const times = tier.usd === 2 && plainSlug(model) === "gpt-5.5" ? 2.5 : tier.usd;
  const standardUsd = costUsd(price, usage, service);
  if (!isOpenAiModel(model)) return { usd: standardUsd * times, credits: 0 };
  // A plan has no write charge, so a write counts as plain input.
  const planUsd = usage.cacheWriteTokens
    ? costUsd({ ...price, cacheWrite: undefined }, usage, service)
    : standardUsd;
  return { usd: standardUsd * times, credits: planUsd * tier.plan * CREDITS_PER_USD };
}

export const isOpenAiModel = (model: string): boolean =>
  /^(gpt-\d|gpt-daybreak-|codex-|o\d)/.test(model);

/** Any other tier is billed as the standard one, for want of a published rate. */
export const isPricedTier = (tier: string): boolean => TIERS.has(tier);

export const isFastTier = (tier: string): boolean => (TIERS.get(tier)?.usd ?? 1) > 1;

/** Bedrock asks a tenth more unless a request may go to any region. */
const BEDROCK_IN_ONE_REGION = /^(?!global\.)(?:[\w-]+\.)?openai\./;

const scaled = (price: Price, times: number): Price => ({
  ...price,
  input: price.input * times,
  cached: price.cached * times,
  cacheWrite: price.cacheWrite && price.cacheWrite * times,
  output: price.output * times,
});

function isDeepSeekPeak(at: number): boolean {
  const date = new Date(at);
  const hour = date.getUTCHours();
  return date.getUTCDay() % 6 !== 0 && ((hour >= 1 && hour < 4) || (hour >= 6 && hour < 10));
}
