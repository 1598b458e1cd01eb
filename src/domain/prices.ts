import type { TokenUsage } from "./usage.ts";

/** US dollars per million tokens. Without `cacheWrite`, a write costs what input costs. */
export interface Price {
  input: number;
  cached: number;
  cacheWrite?: number | undefined;
  output: number;
}

export type PriceOverrides = Readonly<Record<string, Price>>;

export const PRICES_DATE = "2027-01";
export const LONG_CONTEXT_TOKENS = 272_000;
export const CACHE_LIFETIME_MS = 30 * 60_000;

const SOL: Price = { input: 2, cached: 0.1, cacheWrite: 2.5, output: 10 };
const ASTRA: Price = { input: 8, cached: 0.4, cacheWrite: 10, output: 40 };

const PRICES = new Map<string, Price>([
  ["gpt-6-luna", { input: 0.1, cached: 0.01, cacheWrite: 0.125, output: 0.5 }],
  ["gpt-6.1-terra", { input: 1, cached: 0.05, cacheWrite: 1.25, output: 5 }],
  ["gpt-6.2-sol", SOL],
  ["gpt-6.1-sol", SOL],
  ["gpt-6-sol", { ...SOL, cached: 0.2 }],
  ["gpt-6.3-astra", ASTRA],
  ["gpt-6.2-astra", ASTRA],
  ["gpt-6-astra", { input: 10, cached: 1, cacheWrite: 12.5, output: 50 }],
  ["gpt-5.6-luna", { input: 0.2, cached: 0.02, cacheWrite: 0.25, output: 1.2 }],
  ["gpt-5.6-terra", { input: 2, cached: 0.2, cacheWrite: 2.5, output: 12 }],
  ["gpt-5.6-sol", { input: 4, cached: 0.4, cacheWrite: 5, output: 20 }],
  ["deepseek-flash", { input: 0.3, cached: 0.006, output: 1.2 }],
  ["deepseek-v4-pro", { input: 1.32, cached: 0.044, output: 3.96 }],
]);

/** An unknown model is unpriced, never free. */
export const priceOf = (model: string, overrides: PriceOverrides): Price | undefined =>
  Object.hasOwn(overrides, model) ? overrides[model] : PRICES.get(model);

/** Dollars for tokens billed at one rate. The default is right for the usage of one request. */
export function costUsd(
  price: Price,
  usage: TokenUsage,
  { longContext = usage.inputTokens > LONG_CONTEXT_TOKENS, fast = false } = {},
): number {
  const fresh = Math.max(0, usage.inputTokens - usage.cachedInputTokens - usage.cacheWriteTokens);
  const input =
    fresh * price.input +
    usage.cachedInputTokens * price.cached +
    usage.cacheWriteTokens * (price.cacheWrite ?? price.input);
  const output = usage.outputTokens * price.output;
  return ((longContext ? input * 2 + output * 1.5 : input + output) * (fast ? 2 : 1)) / 1e6;
}

export const CREDITS_PER_USD = 25;

/** When and how a run of requests was served. */
export interface Service {
  at: number;
  tier: string;
  longContext: boolean;
}

export interface Bill {
  usd: number;
  /** What a ChatGPT plan is charged instead; 0 for a model of another company. */
  credits: number;
}

/** Applies every rate rule. Undefined for an unpriced model. */
export function billFor(
  model: string,
  usage: TokenUsage,
  { at, tier, longContext }: Service,
  overrides: PriceOverrides,
): Bill | undefined {
  const price = priceOf(model, overrides);
  if (!price) return undefined;
  if (model.startsWith("deepseek-")) {
    const discounted = !Object.hasOwn(overrides, model) && !isDeepSeekPeak(at);
    return {
      usd: costUsd(price, usage, { longContext: false }) / (discounted ? 2 : 1),
      credits: 0,
    };
  }
  const rates = { longContext, fast: FAST_TIERS.includes(tier) };
  const usd = costUsd(price, usage, rates);
  if (!isOpenAiModel(model)) return { usd, credits: 0 };
  // A plan has no write charge, so a write counts as plain input.
  const planUsd = costUsd({ ...price, cacheWrite: undefined }, usage, rates);
  return { usd, credits: planUsd * CREDITS_PER_USD };
}

export const isOpenAiModel = (model: string): boolean => /^(gpt-\d|codex-|o\d)/.test(model);

/** Any other tier is billed as the standard one, for want of a published rate. */
export const isPricedTier = (tier: string): boolean =>
  STANDARD_TIERS.includes(tier) || FAST_TIERS.includes(tier);

const STANDARD_TIERS = ["", "default", "auto", "standard"];
const FAST_TIERS = ["priority", "fast"];

function isDeepSeekPeak(at: number): boolean {
  const date = new Date(at);
  const hour = date.getUTCHours();
  return date.getUTCDay() % 6 !== 0 && ((hour >= 1 && hour < 4) || (hour >= 6 && hour < 10));
}
