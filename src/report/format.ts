import type { Replayed, Spend } from "./types.ts";

/** Never zero for something that cost money. */
export function dollars(value: number): string {
  const size = Math.abs(value);
  const sign = value < 0 ? "-" : "";
  if (size > 0 && size < 0.0001) return `${sign}<$0.0001`;
  if (size >= 1000) return `${sign}$${whole(size)}`;
  return `${sign}$${size.toFixed(size > 0 && size < 0.01 ? 4 : 2)}`;
}

/** A plus marks a cost that leaves out unpriced tokens. */
export function cost(spend: Spend): string {
  const { costUsd, unpricedTokens } = spend;
  if (costUsd === null || (costUsd === 0 && unpricedTokens > 0)) return "unpriced";
  return dollars(costUsd) + (unpricedTokens > 0 ? "+" : "");
}

export function credits(value: number): string {
  if (value === 0) return "-";
  if (value < 0.01) return "<0.01";
  if (value >= 99_999.5) return tokens(value);
  return value < 100 ? value.toFixed(value < 10 ? 2 : 1) : whole(value);
}

export function tokens(value: number): string {
  let unit = 0;
  let scaled = value;
  for (; scaled >= 999.5 && unit < 4; unit++) scaled /= 1000;
  return scaled.toFixed(unit > 0 && scaled < 99.95 ? 1 : 0) + ["", "K", "M", "B", "T"][unit];
}

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

// Not toLocaleString, whose first call costs more than a small report.
export const whole = (value: number): string => value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",");

export const count = (amount: number, noun: string, plural = `${noun}s`): string =>
  `${whole(amount)} ${amount === 1 ? noun : plural}`;

/** Text from a file, without what could steer a terminal. */
export const withoutControls = (text: string): string => text.replace(/[\p{Cc}\p{Cf}]/gu, "");

export const SPEND_HEADS = ["Cost", "Credits", "Input", "Cached", "Output"];

export const spendCells = (spend: Spend): string[] => [
  cost(spend),
  credits(spend.credits),
  tokens(spend.inputTokens),
  percent(spend.cacheHitRate),
  tokens(spend.outputTokens),
];

export const REPLAY_HEADS = ["Prompts", "Cost", "Estimated"];

export const replayCells = ({ prompts, actualUsd, estimatedUsd }: Replayed): string[] => [
  whole(prompts),
  dollars(actualUsd),
  dollars(estimatedUsd),
];
