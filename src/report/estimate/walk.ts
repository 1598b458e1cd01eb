import type { Config } from "../../config/schema.ts";
import { type Catalog, completePair, findModel } from "../../domain/catalog.ts";
import type { Decision } from "../../domain/decision.ts";
import { MAX_PROMPT_CHARS } from "../../domain/limits.ts";
import { type ModelChoice, type Pair, samePair } from "../../domain/pairs.ts";
import { priceOf } from "../../domain/prices.ts";
import {
  type ContextEvent,
  type ContextHistory,
  historyAfter,
} from "../../router/context/history.ts";
import type { RecordedRequest } from "../../router/context/replay.ts";
import { TAKEOVER_REQUESTS } from "../../router/takeover.ts";
import { hasRelay, type ThreadClient } from "../client.ts";
import { type CostFactors, costFactors, type PastTurn } from "./levers.ts";
import { isRoutable, todaysPair } from "./today.ts";

export interface PastPrompt {
  text: string;
  /** The pair that the thread is on. */
  current: Pair;
  /** A pair that the user changed to for this turn. */
  picked: Pair | undefined;
  history: ContextHistory;
  now: number;
  /** The turn went on for longer than routine work does. */
  ranLong: boolean;
}

export interface Routed extends Pick<Decision, "route" | "pair"> {
  unsure: boolean;
  takeover?: Pair | undefined;
  /** The thread's pin after this prompt. */
  pin?: Pair | undefined;
}

export interface RecordedTurn {
  at: number;
  pair: ModelChoice;
  /** A turn such as a compaction has none, and goes with the turn before it. */
  prompt: string | undefined;
  events: ContextEvent[];
  requests: RecordedRequest[];
  wasRunByTokenX: boolean;
}

export interface ReplayedTurn {
  client: ThreadClient;
  prompted: boolean;
  /** Why the turn is on neither side of the estimate. */
  leftOut: "routed" | "foreign" | undefined;
  /** Undefined where the turn keeps the pair that it ran on. */
  routed: Routed | undefined;
  factors?: CostFactors | undefined;
}

export interface WalkOptions {
  config: Config;
  catalog: Catalog;
  client: ThreadClient;
  setsCompactLimit: boolean;
  route(prompt: PastPrompt): Routed;
}

/** Takes one transcript's turns in order: routes each as a launcher would, then prices them all. */
export class ThreadWalk {
  /** Runs of turns that the replay plays as one thread. */
  private readonly stretches: [ReplayedTurn, PastTurn][][] = [];
  private last: (Pick<ReplayedTurn, "leftOut"> & { ran: Pair }) | undefined;

  constructor(
    private readonly options: WalkOptions,
    /** The recorded sizes and times, on the routed pairs. */
    public history: ContextHistory,
    private routed: Routed | undefined,
  ) {}

  add(turn: RecordedTurn): ReplayedTurn {
    const { config, catalog, client } = this.options;
    const prompted = turn.prompt !== undefined;
    const ran = todaysPair(turn.pair, config, catalog);
    const current = this.routed?.takeover ?? this.routed?.pair ?? this.last?.ran ?? ran;
    let leftOut = this.reasonToLeaveOut(turn);
    const routed = this.decide(turn, ran, current, leftOut);
    const { pair = ran, takeover } = routed ?? {};
    const isPriced = ({ model }: Pair) => priceOf(model, config.prices);
    if (![ran, pair, takeover ?? pair].every(isPriced)) leftOut ??= "foreign";

    const replayed = { client, prompted, leftOut, routed };
    if (!leftOut) {
      // The record holds the cost of the user's own change of model, so the replay starts anew there.
      const goesOn = !!this.last && !this.last.leftOut && this.last.ran.model === ran.model;
      if (!goesOn) this.stretches.push([]);
      const startsCold = this.losesCache(current, pair, ran, goesOn);
      this.stretches
        .at(-1)
        ?.push([replayed, { ran, pair, takeover, startsCold, requests: turn.requests }]);
    }
    this.follow(turn.events, pair, takeover);
    this.routed = routed;
    this.last = { ran, leftOut };
    return replayed;
  }

  /** Gives each turn its cost factors. */
  finish(): void {
    const { config, client, setsCompactLimit } = this.options;
    const limitTokens = setsCompactLimit ? undefined : config.context.limitTokens;
    const settings = { config, limitTokens, hasRelay: hasRelay(client) };
    for (const stretch of this.stretches) {
      const factors = costFactors(
        stretch.map(([, turn]) => turn),
        this.history.fixedTokens,
        settings,
      );
      for (const [index, [replayed]] of stretch.entries()) replayed.factors = factors[index];
    }
  }

  private reasonToLeaveOut({
    pair,
    prompt,
    wasRunByTokenX,
  }: RecordedTurn): ReplayedTurn["leftOut"] {
    if (wasRunByTokenX || (prompt === undefined && this.last?.leftOut === "routed"))
      return "routed";
    return isRoutable(pair.model, this.options.catalog) ? undefined : "foreign";
  }

  private decide(
    { prompt: text, at, requests }: RecordedTurn,
    ran: Pair,
    current: Pair,
    leftOut: ReplayedTurn["leftOut"],
  ): Routed | undefined {
    const { history, last } = this;
    const { catalog, client, route } = this.options;
    if (leftOut === "foreign" || client === "desktop") return undefined;
    if (text === undefined)
      return this.routed && { ...this.routed, pair: current, takeover: undefined };
    if (text.length > MAX_PROMPT_CHARS) return undefined;
    const isPicked = last && !last.leftOut && !leftOut && !samePair(last.ran, ran);
    const routed = route({
      text,
      current,
      picked: isPicked ? ran : undefined,
      history: { ...history, pair: completePair(history.pair, catalog) },
      now: at,
      ranLong: hasRelay(client) && requests.length > TAKEOVER_REQUESTS,
    });
    // A turn that TokenX ran is routed only for its task and its pin.
    return leftOut ? { ...routed, pair: ran, takeover: undefined } : routed;
  }

  /** Within a stretch the replay itself prices a change of model, and it knows no efforts. */
  private losesCache(from: Pair, to: Pair, ran: Pair, goesOn: boolean): boolean {
    const isRecorded = this.last && samePair(this.last.ran, from) && samePair(ran, to);
    if (isRecorded || this.history.tokens === 0) return false;
    if (from.model !== to.model) return !goesOn;
    return (
      from.effort !== to.effort &&
      !findModel(this.options.catalog, to.model)?.effortChangeKeepsCache
    );
  }

  private follow(events: ContextEvent[], pair: Pair, takeover = pair): void {
    let requests = 0;
    for (const event of events) {
      if ("pair" in event) requests++;
      const on = requests > TAKEOVER_REQUESTS ? takeover : pair;
      this.history = historyAfter(this.history, { ...event, pair: on });
    }
  }
}
