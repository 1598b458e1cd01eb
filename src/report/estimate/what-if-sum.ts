import { type Config, routePair } from "../../config/schema.ts";
import type { Catalog } from "../../domain/catalog.ts";
import { type Family, familyOf, formatPair, type Pair } from "../../domain/pairs.ts";
import { billFor } from "../../domain/prices.ts";
import { ROUTES, type Route, routeRank } from "../../domain/routes.ts";
import { entryOf } from "../groups.ts";
import { rounded } from "../spend.ts";
import type { JoinedTurn, TurnPart } from "../turns.ts";
import type { Replayed, WhatIf } from "../types.ts";
import { middleOf, savingBetween } from "./effort.ts";
import type { CostFactors } from "./levers.ts";
import { todaysPair } from "./today.ts";
import type { ReplayedTurn } from "./walk.ts";

const ASSUMPTION =
  "A replay of cost, not of quality: no model was called. Each request keeps its growth and output, on any model, and a compaction costs its summary and the rereading. Every poll is taken to be for a build or test. Effort runs from only the output changing to the whole turn changing, by published cost ratios. Sub-agents stay as they ran. Step-ups after failed checks and TokenX's own calls are not counted.";

const UNCHANGED: CostFactors = { context: 1, waiting: 1, model: 1, effort: { low: 1, high: 1 } };

/** Adds up the replayed turns. A turn's own bill is scaled, so its tier and the period both hold. */
export class WhatIfSum {
  private readonly total = newReplayed();
  private readonly routes = new Map<Route, Replayed>();
  private readonly moves = new Map<string, WhatIf["moves"][number]>();
  private readonly saved = { context: 0, waiting: 0, model: 0, low: 0, high: 0 };
  private readonly modelByFamily = new Map<Family, number>();
  private readonly prompts = {
    unsurePrompts: 0,
    skippedPrompts: 0,
    desktopPrompts: 0,
    routedPrompts: 0,
  };
  private deepEffortUsd = 0;
  private isRepriced = false;

  constructor(
    private readonly config: Config,
    private readonly catalog: Catalog,
  ) {}

  /** `parts` are those of the turn that fall in the period. */
  add(turn: JoinedTurn, parts: TurnPart[], replayed: ReplayedTurn | undefined): void {
    const { leftOut, routed, prompted = false, factors = UNCHANGED } = replayed ?? {};
    if (leftOut === "routed" || turn.decision?.applied) {
      this.prompts.routedPrompts += Number(prompted);
      return;
    }
    if (prompted && (leftOut || !routed)) this.prompts.skippedPrompts++;
    if (leftOut || !turn.ran) return;
    if (prompted && replayed?.client === "desktop") this.prompts.desktopPrompts++;

    const [rootUsd, childUsd] = [false, true].map((isChild) =>
      this.costToday(
        parts.filter(({ transcript }) => transcript && !!transcript.owner === isChild),
      ),
    ) as [number, number];
    const { context, waiting, model, effort } = factors;
    const { saved } = this;
    saved.context += rootUsd * (1 - context);
    saved.waiting += rootUsd * (context - waiting);
    saved.model += rootUsd * (waiting - model);
    saved.low += rootUsd * (model - effort.high);
    saved.high += rootUsd * (model - effort.low);

    const sums = [this.total];
    if (routed) {
      const ran = todaysPair(turn.ran, this.config, this.catalog);
      const [from, to] = [formatPair(ran), formatPair(routed.pair)];
      const move = entryOf(this.moves, `${from} ${to}`, () => ({ from, to, ...newReplayed() }));
      sums.push(entryOf(this.routes, routed.route, newReplayed), move);
      for (const sum of sums) sum.prompts += Number(prompted);
      if (prompted && routed.unsure) this.prompts.unsurePrompts++;
      if (routed.route === "deep")
        this.deepEffortUsd += rootUsd * Math.max(0, middleOf(effort) - model);
      this.addModel(ran, rootUsd * (waiting - model));
    }
    for (const sum of sums) {
      sum.actualUsd += rootUsd + childUsd;
      sum.estimatedUsd += rootUsd * middleOf(effort) + childUsd;
    }
  }

  result(): WhatIf {
    const { context, waiting, model, low, high } = this.saved;
    const certain = context + waiting + model;
    const pairs = ROUTES.map((route) => [route, routePair(this.config, route)]);
    return {
      isEstimate: true,
      ...tidy(this.total),
      ...savingBetween(certain + low, certain + high),
      levers: {
        context: savingBetween(context, context),
        waiting: savingBetween(waiting, waiting),
        model: savingBetween(model, model),
        effort: savingBetween(low, high),
      },
      modelSavingUsdByFamily: Object.fromEntries(
        Array.from(this.modelByFamily, ([family, usd]) => [family, rounded(usd)]),
      ),
      isRepriced: this.isRepriced,
      deepEffortUsd: rounded(this.deepEffortUsd),
      routes: Object.fromEntries(pairs),
      contextEnabled: this.config.context.enabled,
      advisorMode: this.config.mode === "advisor",
      ...this.prompts,
      byRoute: Array.from(this.routes, ([route, sum]) => ({ route, ...tidy(sum) })).sort(
        (a, b) => routeRank(a.route) - routeRank(b.route),
      ),
      moves: Array.from(this.moves.values(), tidy).sort((a, b) => b.prompts - a.prompts),
      assumption: ASSUMPTION,
    };
  }

  private addModel({ model }: Pair, usd: number): void {
    const family = familyOf(model);
    if (family) this.modelByFamily.set(family, (this.modelByFamily.get(family) ?? 0) + usd);
  }

  private costToday(parts: TurnPart[]): number {
    const { config, catalog } = this;
    return parts.reduce((sum, { span }) => {
      const { model } = todaysPair(span, config, catalog);
      const usdOn = (slug: string) => billFor(slug, span, span, config.prices)?.usd;
      const usd = usdOn(model);
      this.isRepriced ||= usd !== usdOn(span.model);
      return sum + (usd ?? 0);
    }, 0);
  }
}

function newReplayed(): Replayed {
  return { prompts: 0, actualUsd: 0, estimatedUsd: 0 };
}

const tidy = <Row extends Replayed>(row: Row): Row => ({
  ...row,
  actualUsd: rounded(row.actualUsd),
  estimatedUsd: rounded(row.estimatedUsd),
});
