import type { Config } from "../config/schema.ts";
import { type Catalog, findModel } from "../domain/catalog.ts";
import type { Route } from "../domain/routes.ts";
import type { Router } from "../report/what-if.ts";
import { decideFrom } from "../router/delegation.ts";
import { marketOf } from "../router/market.ts";
import { settleSwitch } from "../router/switch-cost.ts";
import { readPrompt, type Situation } from "../router/task.ts";
import { RECENT_TURNS } from "../store/recent-routes.ts";

/** Decides a thread's prompts as a launcher would, with its state in memory and no classifier. */
export function localRouter(config: Config, catalog: Catalog): Router {
  const market = marketOf(config, catalog);
  return () => {
    const routes: Route[] = [];
    const situation: Situation = { config, catalog };
    return ({ text, current, warmTokens }) => {
      // A follow-up cannot stay on a pair that Codex has since dropped.
      const available = findModel(catalog, current.model)?.efforts.includes(current.effort);
      situation.current = available ? () => current : undefined;
      const reading = readPrompt(text, situation);
      const carried = {
        pair: current,
        tokens: warmTokens,
        idleMs: 0,
        routes: routes.slice(-RECENT_TURNS),
      };
      const decision = settleSwitch(decideFrom(reading, situation), carried, market);
      routes.push(decision.route);
      situation.choices = reading.choices;
      situation.previous = decision;
      const { route, pair, method } = decision;
      return { route, pair, unsure: method === "scorer" && reading.unsure };
    };
  };
}
