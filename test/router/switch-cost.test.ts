import fc from "fast-check";
import { expect, test } from "vitest";
import { routePair } from "../../src/config/schema.ts";
import { KNOWN_SLUGS } from "../../src/domain/catalog.ts";
import { EFFORTS, FAMILIES, familyOf } from "../../src/domain/pairs.ts";
import { ROUTES } from "../../src/domain/routes.ts";
import { warmTokens } from "../../src/router/context/cache.ts";
import { stayIfCheaper } from "../../src/router/switch-cost.ts";
import { factsOf } from "../support/facts.ts";
import { historyOf } from "../support/history.ts";

const MINUTE = 60_000;
const COLD = 180 * MINUTE;
const { config } = factsOf();
const STANDARD = `sol/${config.routes.standard.reasoningEffort}`;

const pairOf = (text) => ({ model: KNOWN_SLUGS[text.split("/")[0]], effort: text.split("/")[1] });
const wanting = (route) => ({
  route,
  pair: routePair(config, route),
  method: "scorer",
  reasons: [],
});
const priced = (route, facts) => stayIfCheaper(wanting(route), undefined, factsOf(facts));

test.each([
  ["sol/xhigh", 60_000, MINUTE, "economy", "sol/low", "stay_warm_cache"],
  ["sol/medium", 15_000, MINUTE, "economy", "sol/low", "stay_warm_cache"],
  ["sol/medium", 60_000, COLD, "economy", "luna/medium", undefined],
  ["sol/medium", 0, MINUTE, "economy", "luna/medium", undefined],
  ["sol/xhigh", 110_000, COLD, "economy", "sol/low", "stay_context_window"],
  ["sol/xhigh", 60_000, MINUTE, "standard", STANDARD, undefined],
  ["sol/ultra", 60_000, MINUTE, "economy", "sol/low", "stay_warm_cache"],
  ["luna/high", 90_000, MINUTE, "economy", "luna/high", "stay_warm_cache"],
  ["luna/high", 90_000, COLD, "economy", "luna/medium", undefined],
  ["luna/medium", 200_000, MINUTE, "standard", STANDARD, undefined],
  ["astra/xhigh", 215_000, MINUTE, "standard", STANDARD, undefined],
  ["astra/xhigh", 215_000, MINUTE, "economy", "luna/medium", undefined],
])("from %s at %d tokens, idle %d ms, %s runs on %s (%s)", (from, tokens, now, route, to, why) => {
  const { pair, reasons } = priced(route, {
    history: historyOf(pairOf(from), tokens, { turns: [3, 4] }),
    now,
  });
  expect([pair, reasons[0]]).toEqual([pairOf(to), why]);
});

const SOL = pairOf("sol/medium");
const LUNA = pairOf("luna/medium");
const warmSol = historyOf(SOL, 60_000, { turns: [3, 4] });

test("without the backstop, only Luna's own window bounds a trip", () => {
  const config = { context: { enabled: false } };
  const at = (tokens) => priced("economy", { history: historyOf(SOL, tokens), now: COLD, config });
  expect([at(200_000).pair, at(240_000).pair]).toEqual([LUNA, pairOf("sol/low")]);
});

test("one rename in a warm thread of short turns is no reason to switch, at any size", () => {
  const config = { context: { enabled: false } };
  const modelAt = (tokens) =>
    priced("economy", { history: historyOf(SOL, tokens, { turns: [2, 3] }), config }).pair.model;
  expect([15_000, 60_000, 150_000].map(modelAt)).toEqual(Array(3).fill(SOL.model));
});

test("a run of routine turns pays for the switch that one would not", () => {
  const recent = Array(8).fill({ route: "economy" });
  expect(priced("economy", { history: warmSol, recent }).pair).toEqual(LUNA);
});

test("the user's own prices decide", () => {
  const config = { prices: { [SOL.model]: { input: 2, cached: 2, output: 10 } } };
  expect(priced("economy", { history: warmSol, config }).pair).toEqual(LUNA);
});

test("a provider whose rows show no cache has none to stay for", () => {
  const history = historyOf(SOL, 60_000, { cached: 0 });
  expect(priced("economy", { history }).pair).toEqual(LUNA);
});

test("each model has a cache of its own, which fades", () => {
  const history = historyOf(LUNA, 100_000, { from: warmSol });
  const warm = [0, 20, 45, 180].map((minutes) => warmTokens(history, SOL.model, minutes * MINUTE));
  expect(warm.map((tokens) => Math.round(tokens / 6_000))).toEqual([10, 8, 5, 0]);
});

test("a way back that was cold is believed", () => {
  const away = historyOf(LUNA, 95_000, { from: warmSol });
  const after = (cached) => {
    const back = historyOf(SOL, 96_000, { from: away, turns: [1], cached });
    return warmTokens(historyOf(LUNA, 99_000, { from: back, turns: [1], cached }), SOL.model, 0);
  };
  expect(after(0)).toBeLessThan(after(0.95) / 5);
});

const anyFacts = fc.record({
  history: fc
    .tuple(
      fc.constantFrom(...Object.values(KNOWN_SLUGS)),
      fc.constantFrom(...EFFORTS),
      fc.nat(500_000),
    )
    .map(([model, effort, tokens]) => historyOf({ model, effort }, tokens)),
  now: fc.nat(COLD),
  recent: fc.array(fc.record({ route: fc.constantFrom(...ROUTES) }), { maxLength: 8 }),
});

test("floors and the user's own choices are never traded for cache", () => {
  const fixed = fc.constantFrom(
    ...["pin", "hold", "control", "setting", "advisor", "floor"].map((method) => ({ method })),
    { method: "followup", floor: "security" },
  );
  fc.assert(
    fc.property(anyFacts, fc.constantFrom(...ROUTES), fixed, (facts, route, how) => {
      const selection = { ...wanting(route), ...how };
      expect(stayIfCheaper(selection, undefined, factsOf(facts))).toBe(selection);
    }),
  );
});

test("staying never gives less than the route asks for, nor ultra, nor a third model", () => {
  const rank = ({ model, effort }) =>
    FAMILIES.indexOf(familyOf(model)) * 10 + EFFORTS.indexOf(effort);
  fc.assert(
    fc.property(anyFacts, fc.constantFrom(...ROUTES), (facts, route) => {
      const { pair } = priced(route, facts);
      expect(rank(pair)).toBeGreaterThanOrEqual(rank(wanting(route).pair));
      expect(pair.effort).not.toBe("ultra");
      expect([facts.history.pair.model, wanting(route).pair.model]).toContain(pair.model);
    }),
    { numRuns: 1000 },
  );
});
