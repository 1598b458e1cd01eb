import fc from "fast-check";
import { expect, test } from "vitest";
import {
  decisionFor,
  MARKET,
  SCENARIOS,
  settleSwitch,
  simulate,
} from "../../bench/savings/simulation.ts";
import { routePair } from "../../src/config/schema.ts";
import { KNOWN_SLUGS } from "../../src/domain/catalog.ts";
import { EFFORTS, FAMILIES, familyOf } from "../../src/domain/pairs.ts";
import { ROUTES } from "../../src/domain/routes.ts";

const WARM = 60_000;
const COLD = 30 * 60_000;

const pairOf = (text) => ({ model: KNOWN_SLUGS[text.split("/")[0]], effort: text.split("/")[1] });

test.each([
  ["sol/xhigh", 150_000, WARM, "economy", "sol/low", "stay_warm_cache"],
  ["sol/low", 200_000, WARM, "economy", "sol/low", "stay_warm_cache"],
  ["sol/low", 40_000, COLD, "economy", "luna/medium", undefined],
  ["sol/low", 150_000, COLD - 1, "economy", "sol/low", "stay_warm_cache"],
  ["sol/low", 150_000, COLD, "economy", "luna/medium", undefined],
  ["sol/low", 30_000, Number.POSITIVE_INFINITY, "economy", "luna/medium", undefined],
  ["sol/low", 0, WARM, "economy", "luna/medium", undefined],
  ["sol/low", 12_000, WARM, "economy", "luna/medium", undefined],
  ["sol/xhigh", 240_000, COLD, "economy", "sol/low", "stay_context_window"],
  ["sol/xhigh", 150_000, WARM, "standard", "sol/low", undefined],
  ["sol/ultra", 150_000, WARM, "economy", "sol/low", "stay_warm_cache"],
  ["luna/high", 150_000, WARM, "economy", "luna/high", "stay_warm_cache"],
  ["luna/medium", 200_000, WARM, "standard", "sol/low", undefined],
  ["terra/high", 200_000, WARM, "standard", "sol/low", undefined],
  ["astra/xhigh", 150_000, WARM, "standard", "sol/low", undefined],
])(
  "from %s at %d tokens, idle %d ms, %s runs on %s (%s)",
  (from, tokens, idleMs, route, to, reason) => {
    const carried = { pair: pairOf(from), tokens, idleMs, routes: ["standard"] };
    const { pair, reasons } = settleSwitch(decisionFor(route), carried, MARKET);
    expect([pair, reasons[0]]).toEqual([pairOf(to), reason]);
  },
);

const warmSol = { pair: pairOf("sol/low"), tokens: 150_000, idleMs: WARM, routes: [] };

test("a run of routine turns pays for the switch that one would not", () => {
  const carried = { ...warmSol, routes: Array(8).fill("economy") };
  expect(settleSwitch(decisionFor("economy"), carried, MARKET).pair).toEqual(pairOf("luna/medium"));
});

test("the user's own prices decide", () => {
  const prices = { [KNOWN_SLUGS.sol]: { input: 2, cached: 2, output: 10 } };
  const { pair } = settleSwitch(decisionFor("economy"), warmSol, {
    ...MARKET,
    config: { ...MARKET.config, prices },
  });
  expect(pair).toEqual(pairOf("luna/medium"));
});

const anyCarried = fc.record({
  pair: fc.record({
    model: fc.constantFrom(...Object.values(KNOWN_SLUGS)),
    effort: fc.constantFrom(...EFFORTS),
  }),
  tokens: fc.nat(500_000),
  idleMs: fc.nat(2 * COLD),
  routes: fc.array(fc.constantFrom(...ROUTES), { maxLength: 8 }),
});

test("floors and the user's own choices are never traded for cache", () => {
  const fixed = fc.constantFrom(
    ...["pin", "hold", "control", "advisor", "floor"].map((method) => ({ method })),
    { method: "followup", floor: "security" },
  );
  fc.assert(
    fc.property(anyCarried, fc.constantFrom(...ROUTES), fixed, (carried, route, how) => {
      const decision = { ...decisionFor(route), ...how };
      expect(settleSwitch(decision, carried, MARKET)).toBe(decision);
    }),
  );
});

test("staying never gives less than the route asks for, nor ultra, nor a third model", () => {
  const rank = ({ model, effort }) =>
    FAMILIES.indexOf(familyOf(model)) * 10 + EFFORTS.indexOf(effort);
  fc.assert(
    fc.property(anyCarried, fc.constantFrom(...ROUTES), (carried, route) => {
      const { pair } = settleSwitch(decisionFor(route), carried, MARKET);
      expect(rank(pair)).toBeGreaterThanOrEqual(rank(routePair(MARKET.config, route)));
      expect(pair.effort).not.toBe("ultra");
      expect([carried.pair.model, routePair(MARKET.config, route).model]).toContain(pair.model);
    }),
    { numRuns: 1000 },
  );
});

test.each(SCENARIOS)(
  "simulated threads ($name) cost no more than under cache-blind routing",
  (scenario) => {
    const { ours, blind } = simulate(scenario, 400);
    expect(ours).toBeLessThanOrEqual(blind);
  },
);
