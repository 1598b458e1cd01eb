import type { TokenUsage } from "../../domain/usage.ts";

/** A line of a transcript. Nothing in it is trusted to have the declared type. */
export interface Row<Payload> {
  timestamp?: string;
  ordinal?: number;
  type?: string;
  payload?: Payload | null;
}

export interface WireUsage {
  input_tokens?: number;
  cached_input_tokens?: number;
  cache_write_input_tokens?: number;
  output_tokens?: number;
  total_tokens?: number;
}

export interface UsageRecord {
  thread_id?: string;
  turn_id?: string;
  root_turn_id?: string;
  model?: string;
  usage?: WireUsage;
}

export interface TokenCount {
  info?: { total_token_usage?: WireUsage; last_token_usage?: WireUsage } | null;
  rate_limits?: RateLimits | null;
}

export interface RateLimits {
  limit_id?: string | null;
  primary?: RateWindow | null;
  secondary?: RateWindow | null;
}

interface RateWindow {
  used_percent?: number;
  window_minutes?: number | null;
  resets_at?: number | string | null;
  resets_in_seconds?: number | null;
}

/** Both `turn_context` and `task_started`. */
export interface TurnContext {
  turn_id?: string;
  root_turn_id?: string;
  model?: string;
  effort?: string;
  service_tier?: string;
  approval_policy?: string | { granular?: unknown } | null;
}

export interface SettingsApplied {
  thread_settings?: { model?: string; reasoning_effort?: string; service_tier?: string };
}

/** Both `user_message` and `item_completed`. */
export interface UserMessage {
  message?: string;
  item?: { type?: string; content?: { text?: string }[] };
}

export function parseRow<Payload>(text: string): Row<Payload> | undefined {
  try {
    const row = JSON.parse(text.trimStart());
    return typeof row === "object" && row !== null ? row : undefined;
  } catch {
    return undefined;
  }
}

export const asText = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

/** Milliseconds, or 0 for anything that is not a time since 1970. */
export const timeOf = (timestamp: unknown): number =>
  Math.max(0, Date.parse(asText(timestamp) ?? "") || 0);

/** Undefined unless every count is a whole number. */
export function toUsage(wire: WireUsage | undefined): TokenUsage | undefined {
  const inputTokens = wire?.input_tokens;
  const cachedInputTokens = wire?.cached_input_tokens ?? 0;
  const cacheWriteTokens = wire?.cache_write_input_tokens ?? 0;
  const outputTokens = wire?.output_tokens;
  if (!isCount(inputTokens) || !isCount(outputTokens)) return undefined;
  if (!isCount(cachedInputTokens) || !isCount(cacheWriteTokens)) return undefined;
  return { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens };
}

export function userText({ message, item }: UserMessage): string | undefined {
  if (item?.type !== "UserMessage" || !Array.isArray(item.content)) return asText(message);
  return item.content.flatMap((part) => asText(part?.text) ?? []).join("\n");
}

/** A model, effort or tier, safe to store and print: a local model can be named by its path. */
export function toCode(value: unknown): string | undefined {
  const text = asText(value);
  if (text === undefined || /^\w[\w.-]{0,99}$/.test(text)) return text;
  const name = text.replace(/^([/\\~]|[a-z]:[/\\])(.*[/\\])?/i, "");
  return name.replace(/[^\x20-\x7e]/g, "?").slice(0, 100);
}

const isCount = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) >= 0;
