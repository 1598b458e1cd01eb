/** US dollars per million tokens. Without `cacheWrite`, a write costs what input costs. */
export interface Price {
  input: number;
  cached: number;
  cacheWrite?: number | undefined;
  output: number;
  /** A request of any size has the same rate. */
  isFlat?: boolean;
}

export const PRICES_DATE = "2027-01";

const SOL: Price = { input: 2, cached: 0.1, cacheWrite: 2.5, output: 10 };
const ASTRA: Price = { input: 8, cached: 0.4, cacheWrite: 10, output: 40 };
const CYBER_5_6: Price = {
  input: 12.5,
  cached: 1.25,
  cacheWrite: 15.625,
  output: 75,
  isFlat: true,
};
const GPT_5: Price = { input: 1.25, cached: 0.125, output: 10, isFlat: true };
const GPT_5_MINI: Price = { input: 0.25, cached: 0.025, output: 2, isFlat: true };
const GPT_5_2: Price = { input: 1.75, cached: 0.175, output: 14, isFlat: true };

/** From the catalog of the npm package @earendil-works/pi-ai 1.11.0, and DeepSeek's pricing page. */
export const PRICES = new Map<string, Price>([
  ["gpt-6-luna", { input: 0.1, cached: 0.01, cacheWrite: 0.125, output: 0.5 }],
  ["gpt-6.1-terra", { input: 1, cached: 0.05, cacheWrite: 1.25, output: 5 }],
  ["gpt-6.2-sol", SOL],
  ["gpt-6.1-sol", SOL],
  ["gpt-6-sol", { ...SOL, cached: 0.2 }],
  ["gpt-6.3-astra", ASTRA],
  ["gpt-6.2-astra", ASTRA],
  ["gpt-6-astra", { input: 10, cached: 1, cacheWrite: 12.5, output: 50 }],
  ["gpt-6-cyber", { input: 20, cached: 2, cacheWrite: 25, output: 100 }],
  ["gpt-5.6-luna", { input: 0.2, cached: 0.02, cacheWrite: 0.25, output: 1.2 }],
  ["gpt-5.6-terra", { input: 2, cached: 0.2, cacheWrite: 2.5, output: 12 }],
  ["gpt-5.6-sol", { input: 4, cached: 0.4, cacheWrite: 5, output: 20 }],
  ["gpt-5.6-cyber", CYBER_5_6],
  ["gpt-daybreak-blue-latest", { input: 5, cached: 0.5, cacheWrite: 6.25, output: 30 }],
  ["gpt-daybreak-red-latest", CYBER_5_6],
  ["gpt-5.5", { input: 5, cached: 0.5, output: 30 }],
  ["gpt-5.4", { input: 2.5, cached: 0.25, output: 15 }],
  ["gpt-5.4-mini", { input: 0.75, cached: 0.075, output: 4.5, isFlat: true }],
  ["gpt-5.4-nano", { input: 0.2, cached: 0.02, output: 1.25, isFlat: true }],
  ["gpt-5.3-codex", GPT_5_2],
  ["gpt-5.2-codex", GPT_5_2],
  ["gpt-5.2", GPT_5_2],
  ["gpt-5.1-codex-max", GPT_5],
  ["gpt-5.1-codex", GPT_5],
  ["gpt-5.1-codex-mini", GPT_5_MINI],
  ["gpt-5.1", GPT_5],
  ["gpt-5-codex", GPT_5],
  ["gpt-5", GPT_5],
  ["gpt-5-mini", GPT_5_MINI],
  ["gpt-5-nano", { input: 0.05, cached: 0.005, output: 0.4, isFlat: true }],
  // The Pro models have no cheaper rate for cached input.
  ["gpt-5.5-pro", { input: 30, cached: 30, output: 180 }],
  ["gpt-5.4-pro", { input: 30, cached: 30, output: 180 }],
  ["gpt-5.2-pro", { input: 21, cached: 21, output: 168, isFlat: true }],
  ["gpt-4.1", { input: 2, cached: 0.5, output: 8, isFlat: true }],
  ["gpt-4.1-mini", { input: 0.4, cached: 0.1, output: 1.6, isFlat: true }],
  ["gpt-4o", { input: 2.5, cached: 1.25, output: 10, isFlat: true }],
  ["gpt-4o-mini", { input: 0.15, cached: 0.075, output: 0.6, isFlat: true }],
  ["deepseek-flash", { input: 0.3, cached: 0.006, output: 1.2, isFlat: true }],
  ["deepseek-v4-pro", { input: 1.32, cached: 0.044, output: 3.96, isFlat: true }],
]);

/** How many times the standard rate a service tier costs: in dollars, and of a plan's included usage. */
export const TIERS = new Map([
  ["", { usd: 1, plan: 1 }],
  ["default", { usd: 1, plan: 1 }],
  ["auto", { usd: 1, plan: 1 }],
  ["standard", { usd: 1, plan: 1 }],
  ["flex", { usd: 0.5, plan: 0.5 }],
  ["priority", { usd: 2, plan: 2.5 }],
  ["fast", { usd: 2, plan: 2.5 }],
  ["ultrafast", { usd: 6, plan: 8 }],
]);
