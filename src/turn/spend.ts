import { KNOWN_SLUGS } from "../domain/catalog.ts";
import { billFor, LONG_CONTEXT_TOKENS, type Service } from "../domain/prices.ts";
import type { TokenUsage } from "../domain/usage.ts";
import { readUnrecorded } from "../store/budgets.ts";
import { callsOfThread } from "../store/calls.ts";
import { readFamilySpans } from "../usage/cost.ts";
import type { Context } from "./context.ts";

/** What a thread has cost with its children and TokenX's own calls, in dollars at API prices. */
export interface ThreadSpend {
  usd: number;
  /** The part that came before the given time. */
  earlierUsd: number;
  /** One more request from each agent that has worked since that time, or else one like the last. */
  roundUsd: number;
  /** An ephemeral thread's request is counted only once its tools have run. This stands for that one. */
  pendingUsd: number;
  /** The part that is a guess, and a model that it is for. */
  guessedUsd: number;
  unpricedModel?: string;
}

/** An unknown price is never zero: a limit would then never be reached. */
export const PRICED_LIKE = KNOWN_SLUGS.sol;

export async function readThreadSpend(
  { config, store }: Context,
  sessionId: string,
  since: number,
): Promise<ThreadSpend> {
  const family = await readFamilySpans(sessionId);
  const unrecorded = readUnrecorded(store, sessionId);
  const spend: ThreadSpend = {
    usd: unrecorded.usd,
    earlierUsd: unrecorded.usd,
    pendingUsd: unrecorded.lastUsd,
    roundUsd: 0,
    guessedUsd: 0,
  };
  const add = (model: string, usage: TokenUsage, service: Service): number => {
    const { usd, isGuess } = chargeFor(config, model, usage, service);
    spend.usd += usd;
    if (service.at < since) spend.earlierUsd += usd;
    if (isGuess) Object.assign(spend, { guessedUsd: spend.guessedUsd + usd, unpricedModel: model });
    return usd;
  };
  let earlierRequestUsd = 0;
  for (const spans of family) {
    const lastUsd = spans.map((span) => add(span.model, span, span)).at(-1) ?? 0;
    const last = spans.at(-1);
    if (!last) continue;
    if (last.at >= since) spend.roundUsd += lastUsd / last.requests;
    else earlierRequestUsd = Math.max(earlierRequestUsd, lastUsd / last.requests);
  }
  // A turn's first tool call can come before its request is recorded.
  spend.roundUsd ||= earlierRequestUsd;
  for (const { pair, usage, at } of callsOfThread(store, sessionId)) {
    add(pair.model, usage, { at, tier: "", longContext: false });
  }
  return spend;
}

/** For one request. */
export const chargeForRequest = (
  { config, now: at }: Context,
  { model, usage, tier = "" }: { model: string; usage: TokenUsage; tier?: string | undefined },
): Charge =>
  chargeFor(config, model, usage, {
    at,
    tier,
    longContext: usage.inputTokens > LONG_CONTEXT_TOKENS,
  });

interface Charge {
  usd: number;
  isGuess: boolean;
}

function chargeFor(
  { prices }: Context["config"],
  model: string,
  usage: TokenUsage,
  service: Service,
): Charge {
  const bill = billFor(model, usage, service, prices);
  const { usd = 0 } = bill ?? billFor(PRICED_LIKE, usage, service, prices) ?? {};
  return { usd, isGuess: !bill };
}
