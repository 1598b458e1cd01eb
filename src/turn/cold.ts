import { NO_USAGE } from "../domain/usage.ts";
import { dollars } from "../report/format.ts";
import { duration } from "../report/status/clock.ts";
import { survival, warmTokens } from "../router/context/cache.ts";
import type { ContextHistory } from "../router/context/history.ts";
import type { Context } from "./context.ts";
import { chargeForRequest } from "./spend.ts";

const VERY_LARGE_TOKENS = 100_000;
/** The share of a thread that may still be cached. */
const COLD_SHARE = 0.25;

export const isLongRest = (idleMs: number): boolean => survival(idleMs) <= COLD_SHARE;

/** A remark for a very large thread that has rested so long that it is read again at full price. */
export function coldRemarks(
  context: Context,
  history: ContextHistory | undefined,
  model: string,
): string[] {
  const last = history?.caches[history.pair.model];
  if (!last || history.tokens < VERY_LARGE_TOKENS) return [];
  const { now } = context;
  const { tokens } = history;
  // Where the provider caches nothing, each request is at full price, and a rest changes nothing.
  if (!isLongRest(now - last.at) || warmTokens(history, model, now) > COLD_SHARE * tokens)
    return [];
  const usage = { ...NO_USAGE, inputTokens: tokens };
  const { usd, isGuess } = chargeForRequest(context, { model, usage });
  const price = isGuess ? "" : `, about ${dollars(usd)}`;
  return [
    `After ${duration(now - last.at)} this thread's cache is cold, so its ${Math.round(tokens / 1000)}K tokens are sent again at full price${price}. For a new task, a new thread costs less.`,
  ];
}

/** The same as a line of its own, for a turn that goes on with no prompt. */
export const coldNotice = (context: Context, history: ContextHistory): string | undefined =>
  coldRemarks(context, history, history.pair.model).map((remark) => `TokenX: ${remark}`)[0];
