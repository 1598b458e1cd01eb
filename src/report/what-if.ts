import { type Catalog, completePair, findModel } from "../domain/catalog.ts";
import type { Decision } from "../domain/decision.ts";
import { MAX_PROMPT_CHARS } from "../domain/limits.ts";
import { formatPair, type Pair } from "../domain/pairs.ts";
import { billFor, isOpenAiModel, type PriceOverrides } from "../domain/prices.ts";
import { type Route, routeRank } from "../domain/routes.ts";
import type { TokenUsage } from "../domain/usage.ts";
import { type ContextHistory, EMPTY_HISTORY, historyAfter } from "../router/context/history.ts";
import { switchTokensOn } from "../router/context/switch.ts";
import { Gauges } from "../usage/gauges.ts";
import { readHeader } from "../usage/header.ts";
import type { Keyer } from "../usage/keys.ts";
import { inheritedGauges } from "../usage/read-gauges.ts";
import type { TranscriptUsage } from "../usage/scan.ts";
import type { Span } from "../usage/spans.ts";
import type { Tally } from "../usage/tally.ts";
import { entryOf } from "./groups.ts";
import { includes, type Period } from "./period.ts";
import { withEffort } from "./routing.ts";
import { rounded, withoutSwitch } from "./spend.ts";
import type { JoinedTurn } from "./turns.ts";
import type { Replayed, WhatIf } from "./types.ts";

export interface PastPrompt {
  text: string;
  /** The pair that the thread is on. */
  current: Pair;
  history: ContextHistory;
  now: number;
}

export interface Routed extends Pick<Decision, "route" | "pair"> {
  unsure: boolean;
  /** The thread's pin after this prompt. */
  pin?: Pair | undefined;
}

/** Starts a thread, whose prompts are then given in order. A fork starts with its parent's pin. */
export type PromptRouter = (usual: Pair, pin: Pair | undefined) => (prompt: PastPrompt) => Routed;

interface ReplayedTurn extends Routed {
  /** The turn would have started with a switch that empties the cache. */
  cold: boolean;
  /** The instructions that Codex would have added for a new model. */
  addedTokens: number;
  prompted: boolean;
}

interface ReplayOptions {
  period: Period;
  prices: PriceOverrides;
  catalog: Catalog;
}

const ASSUMPTION =
  "Assumes the same tokens on the routed model, a cold cache and new instructions at each switch, and children as they ran. A model or effort changes the token count, and that is not priced. No classifier was called, and nothing was stored.";

/** Routes past prompts again as each transcript is read, and keeps only the decisions. */
export class Replay {
  // By the sum of the thread's key and the turn's. Equal decisions share one object.
  private readonly turns = new Map<number, ReplayedTurn>();
  private readonly distinct = new Map<string, ReplayedTurn>();
  private readonly total = newReplayed();
  private readonly routes = new Map<Route, Replayed>();
  private readonly moves = new Map<string, WhatIf["moves"][number]>();
  private unsurePrompts = 0;
  private skippedPrompts = 0;
  private paths: string[] = [];
  private key: Keyer = () => 0;
  // The files of forks and reverts, and the threads whose state a later file may need.
  private readonly sequels = new Set<string>();
  private readonly continued = new Set<number>();
  private readonly histories = new Map<number, ContextHistory>();
  private readonly routers = new Map<number, ReturnType<PromptRouter>>();

  constructor(
    private readonly router: PromptRouter,
    private readonly options: ReplayOptions,
  ) {}

  begin(paths: string[], key: Keyer): void {
    this.paths = paths;
    this.key = key;
    for (const path of paths) {
      const header = readHeader(path);
      if (!header?.inherits || header.ownerId) continue;
      this.sequels.add(path);
      for (const id of [header.originId, header.threadId]) if (id) this.continued.add(key(id));
    }
  }

  gaugesBefore(path: string): Gauges {
    return this.sequels.has(path) ? inheritedGauges(path, this.paths) : new Gauges();
  }

  decide({ thread, owner, spans }: TranscriptUsage, { header, turnStarts }: Tally): void {
    const { period, catalog } = this.options;
    const [first] = spans;
    const isContinued = this.continued.has(thread);
    if (owner || !first || !(isContinued || spans.some(({ at }) => includes(period, at)))) return;
    const pairOf = (span: Span): Pair => completePair(span, catalog);
    // A fork or a revert goes on from a turn of an earlier file, as that turn was replayed.
    const base = this.key(turnStarts.get(first.turn)?.history.turnId ?? "");
    const baseKey = this.turns.has(thread + base)
      ? thread + base
      : this.key(header.originId ?? "") + base;
    let routed: Routed | undefined = this.turns.get(baseKey);
    let history =
      this.histories.get(baseKey) ?? turnStarts.get(first.turn)?.history ?? EMPTY_HISTORY;
    const route = this.routers.get(thread) ?? this.router(pairOf(first), routed?.pin);
    if (isContinued) this.routers.set(thread, route);

    for (const span of spans.filter(({ turn }, index) => turn !== spans[index - 1]?.turn)) {
      const { prompt: text, events = [] } = turnStarts.get(span.turn) ?? {};
      const current = routed?.pair ?? pairOf(span);
      // A turn with no prompt, such as a compaction, stays on the pair before it.
      if (text !== undefined) {
        // TokenX leaves other companies' models alone; a model that Codex has dropped is not one.
        const known = findModel(catalog, span.model) ?? isOpenAiModel(span.model);
        const past = {
          text,
          current,
          history: { ...history, pair: completePair(history.pair, catalog) },
          now: span.turnAt,
        };
        routed = known && text.length <= MAX_PROMPT_CHARS ? route(past) : undefined;
        if (!routed && includes(period, span.at)) this.skippedPrompts++;
      }
      const carried = history.tokens;
      for (const event of events) {
        history = historyAfter(history, routed ? { ...event, pair: routed.pair } : event);
      }
      if (isContinued) this.histories.set(thread + span.turn, history);
      if (!routed) continue;
      const cold = emptiesCache(current, routed.pair, catalog);
      // After a real switch, the transcript's own count already has them.
      const adds = current.model !== routed.pair.model && carried > 0 && !span.switched;
      const addedTokens = adds ? switchTokensOn(undefined) : 0;
      const replayed = { ...routed, cold, addedTokens, prompted: text !== undefined };
      const shared = entryOf(this.distinct, JSON.stringify(replayed), () => replayed);
      this.turns.set(thread + span.turn, shared);
    }
  }

  of({ key, parts }: JoinedTurn): ReplayedTurn | undefined {
    return this.turns.get((parts[0]?.transcript?.thread ?? 0) + key);
  }

  addTurn(turn: JoinedTurn): void {
    const replayed = this.of(turn);
    if (!replayed || !turn.ran) return;
    const { period, prices, catalog } = this.options;
    const from = formatPair(withEffort(turn.ran, catalog));
    const to = formatPair(replayed.pair);
    const sums = [
      this.total,
      entryOf(this.routes, replayed.route, newReplayed),
      entryOf(this.moves, `${from} ${to}`, () => ({ from, to, ...newReplayed() })),
    ];
    for (const sum of sums) sum.prompts += Number(replayed.prompted);
    if (replayed.prompted && replayed.unsure) this.unsurePrompts++;

    for (const [index, { span, transcript }] of turn.parts.entries()) {
      if (!transcript || !includes(period, span.at)) continue;
      const usage =
        index === 0 && replayed.cold
          ? afterSwitch(span, replayed.addedTokens)
          : withoutSwitch(span);
      const actual = billFor(span.model, span, span, prices);
      const estimated = transcript.owner
        ? actual
        : billFor(replayed.pair.model, usage, span, prices);
      if (!actual || !estimated) continue;
      for (const sum of sums) {
        sum.actualUsd += actual.usd;
        sum.estimatedUsd += estimated.usd;
      }
    }
  }

  result(): WhatIf {
    const { unsurePrompts, skippedPrompts, total } = this;
    return {
      isEstimate: true,
      ...tidy(total),
      estimatedSavingUsd: rounded(total.actualUsd - total.estimatedUsd),
      unsurePrompts,
      skippedPrompts,
      byRoute: Array.from(this.routes, ([route, sum]) => ({ route, ...tidy(sum) })).sort(
        (a, b) => routeRank(a.route) - routeRank(b.route),
      ),
      moves: Array.from(this.moves.values(), tidy).sort((a, b) => b.prompts - a.prompts),
      assumption: ASSUMPTION,
    };
  }
}

const emptiesCache = (from: Pair, to: Pair, catalog: Catalog): boolean =>
  from.model !== to.model ||
  (from.effort !== to.effort && !findModel(catalog, to.model)?.effortChangeKeepsCache);

function afterSwitch(span: Span, addedTokens: number): TokenUsage {
  const served = span.reusableTokens - span.missedTokens;
  return {
    inputTokens: span.inputTokens + addedTokens,
    cachedInputTokens: span.cachedInputTokens - served,
    // Where the transcript shows that cache writes are billed, the new cache is written too.
    cacheWriteTokens: span.cacheWriteTokens > 0 ? span.cacheWriteTokens + served + addedTokens : 0,
    outputTokens: span.outputTokens,
  };
}

function newReplayed(): Replayed {
  return { prompts: 0, actualUsd: 0, estimatedUsd: 0 };
}

const tidy = <Row extends Replayed>(row: Row): Row => ({
  ...row,
  actualUsd: rounded(row.actualUsd),
  estimatedUsd: rounded(row.estimatedUsd),
});
