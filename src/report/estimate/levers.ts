import type { Config } from "../../config/schema.ts";
import type { Pair } from "../../domain/pairs.ts";
import { costUsd, type Price, priceOf } from "../../domain/prices.ts";
import {
  type RecordedRequest,
  type ReplayPolicy,
  replayThread,
  type TurnModel,
} from "../../router/context/replay.ts";
import { switchTokensOn } from "../../router/context/switch.ts";
import { TAKEOVER_REQUESTS } from "../../router/takeover.ts";
import { effortFactors, type Range } from "./effort.ts";

/** A past turn, with what TokenX would have made of it. All its models have a price. */
export interface PastTurn {
  /** On today's model of the family. */
  ran: Pair;
  pair: Pair;
  /** The pair that takes over a routine turn which ran long. */
  takeover: Pair | undefined;
  /** The change to `pair` costs a cache that the replay alone would keep. */
  startsCold: boolean;
  requests: RecordedRequest[];
}

/** A turn's cost over its cost as it ran, with each lever added to those before it. */
export interface CostFactors {
  context: number;
  waiting: number;
  model: number;
  effort: Range;
}

export interface LeverSettings {
  config: Config;
  limitTokens: number | undefined;
  hasRelay: boolean;
}

/** Plays a run of turns on one recorded model through the savings replay, once for each lever. */
export function costFactors(
  turns: PastTurn[],
  fixedTokens: number,
  { config, limitTokens, hasRelay }: LeverSettings,
): CostFactors[] {
  const isOn = config.context.enabled;
  let policy: ReplayPolicy<PastTurn> = {
    config,
    switchTokens: switchTokensOn(undefined),
    modelFor: ({ ran }) => ({ model: ran.model }),
  };
  const add = (lever: Partial<typeof policy>, played = turns): number[] => {
    policy = { ...policy, ...lever };
    return replayThread({ fixedTokens, turns: played }, policy);
  };
  const asRun = add({});
  const context = isOn ? add({ limitTokens, compactsBetweenTurns: hasRelay }) : asRun;
  const waiting = isOn && hasRelay ? add({ waitsFree: true }) : context;
  const routed = add({ modelFor: routedModel }, turns.map(withColdStart));

  return turns.map((turn, index) => {
    const over = (costs: number[]): number =>
      asRun[index] ? (costs[index] ?? 0) / asRun[index] : 1;
    const { low, high } = effortOf(turn, config);
    const model = over(routed);
    const effort = { low: model * low, high: model * high };
    return { context: over(context), waiting: over(waiting), model, effort };
  });
}

const routedModel = ({ pair, takeover }: PastTurn): TurnModel => ({
  model: pair.model,
  takeover: takeover && { model: takeover.model, afterRequests: TAKEOVER_REQUESTS },
});

function withColdStart(turn: PastTurn): PastTurn {
  const [first, ...rest] = turn.requests;
  return turn.startsCold && first
    ? { ...turn, requests: [{ ...first, cached: 0 }, ...rest] }
    : turn;
}

/** Each request weighs what it would cost on the pair that runs it. */
function effortOf({ ran, pair, takeover, requests }: PastTurn, { prices }: Config): Range {
  const split = takeover ? TAKEOVER_REQUESTS : requests.length;
  const parts: [Pair, RecordedRequest[]][] = [
    [pair, requests.slice(0, split)],
    [takeover ?? pair, requests.slice(split)],
  ];
  const sum = { usd: 0, low: 0, high: 0 };
  for (const [to, some] of parts) {
    const price = priceOf(to.model, prices) as Price;
    const usage = { inputTokens: 0, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };
    for (const { input, cached, output } of some) {
      usage.inputTokens += input;
      usage.cachedInputTokens += cached;
      usage.outputTokens += output;
    }
    const usd = costUsd(price, usage, { longContext: false });
    if (!usd) continue;
    const { low, high } = effortFactors(ran, to, (usage.outputTokens * price.output) / 1e6 / usd);
    sum.usd += usd;
    sum.low += usd * low;
    sum.high += usd * high;
  }
  return sum.usd ? { low: sum.low / sum.usd, high: sum.high / sum.usd } : { low: 1, high: 1 };
}
