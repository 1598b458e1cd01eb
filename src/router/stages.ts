import { routePair } from "../config/schema.ts";
import type { Decision } from "../domain/decision.ts";
import { cheaperPair, effortRank } from "../domain/pairs.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { higherRoute, routeRank } from "../domain/routes.ts";
import { routeOfModel, routeOfPair } from "./choice.ts";
import type { Reading, Situation } from "./task.ts";

type Picked = Pick<Decision, "route" | "pair" | "method" | "reasons">;

/** In order: a pin, a one-turn choice, a hold, then what the prompt calls for. */
export function pickPair(reading: Reading, situation: Situation): Picked {
  const { config } = situation;
  const { pin, hold } = reading.choices;
  if (pin) {
    const outranked = reading.controls.choice && !reading.controls.pin;
    const reasons: ReasonCode[] = outranked ? ["pin_beats_choice"] : [];
    return { route: routeOfPair(pin, config), pair: pin, method: "pin", reasons };
  }
  const picked = chosenPick(reading, situation) ?? automaticPick(reading, situation);
  if (picked.method !== "control" && hold) {
    return { ...picked, pair: hold, method: "hold", reasons: ["held"] };
  }
  if (config.mode === "advisor") {
    const reasons: ReasonCode[] = picked.method === "control" ? ["advisor_beats_choice"] : [];
    const pair = routePair(config, "economy");
    return { ...picked, pair, method: "advisor", reasons: ["advisor_mode", ...reasons] };
  }
  return picked;
}

function chosenPick(reading: Reading, situation: Situation): Picked | undefined {
  const { chosenPair, controls, minimumRoute } = reading;
  const named = controls.choice && "route" in controls.choice ? controls.choice.route : undefined;
  const route = chosenPair ? routeOfModel(chosenPair.model) : named;
  if (!route) return undefined;
  const pair = chosenPair ?? routePair(situation.config, route);
  const reasons: ReasonCode[] = [chosenPair ? "chosen_model" : "chosen_route"];
  const floorEffort = routePair(situation.config, minimumRoute).effort;
  const below =
    routeRank(route) < routeRank(minimumRoute) ||
    (minimumRoute === "deep" && effortRank(pair.effort) < effortRank(floorEffort));
  const effortStated = controls.choice && "effort" in controls.choice && controls.choice.effort;
  const picked: Picked = { route, pair, method: "control", reasons };
  if (below) reasons.push("below_floor");
  return effortStated ? picked : escalated(picked, reading, situation);
}

function automaticPick(reading: Reading, situation: Situation): Picked {
  const { config, previous, current, neverEconomy } = situation;
  const { method } = reading;
  const route = neverEconomy ? higherRoute(reading.route, "standard") : reading.route;
  const running = method === "followup" && !previous ? current?.() : undefined;
  const kept = running && routeOfPair(running, config) === route ? running : undefined;
  const reasons: ReasonCode[] = [];
  if (kept) reasons.push("kept_current");
  else if (method === "followup" && previous) reasons.push("kept_previous");
  if (route !== reading.route) reasons.push("never_economy");
  // Work that the user began on a cheaper pair of this route goes on there.
  const continues =
    method === "followup" && previous?.route === route && /control|followup/.test(previous.method);
  const configured = routePair(config, route);
  const pair = kept ?? (continues ? cheaperPair(configured, previous.pair) : configured);
  return escalated({ route, pair, method, reasons }, reading, situation);
}

function escalated(picked: Picked, { failures, controls }: Reading, { config }: Situation): Picked {
  if (picked.route !== "deep" || (failures < 2 && !controls.thinkHarder)) return picked;
  const [effort, reason]: [string, ReasonCode] =
    failures >= 2
      ? ["max", "effort_retries"]
      : [config.routing.escalationReasoningEffort, "effort_escalated"];
  if (effortRank(effort) <= effortRank(picked.pair.effort)) return picked;
  return { ...picked, pair: { ...picked.pair, effort }, reasons: [...picked.reasons, reason] };
}
