import fc from "fast-check";
import { expect, test } from "vitest";
import { RELEASE_CATALOG } from "../../src/codex/catalog.ts";
import { configuredPairs } from "../../src/config/models.ts";
import { findModel, requirePair } from "../../src/domain/catalog.ts";
import { EFFORTS } from "../../src/domain/pairs.ts";
import { ROUTES } from "../../src/domain/routes.ts";
import { parsePrompt } from "../../src/prompt/parse.ts";
import { decide, finish } from "../../src/router/decide.ts";
import { factsAfter } from "../../src/router/facts.ts";
import { isAutomatic } from "../../src/router/selection.ts";
import { planOf } from "../support/agents.ts";
import { factsOf } from "../support/facts.ts";
import { historyOf } from "../support/history.ts";

const CONTROLS = [
  ...["", "", "", "Use Astra.", "Use Astra/ultra.", "Use Terra/high.", "Use Luna.", "Use deep."],
  ...["Use max effort.", "Use low effort.", "Think harder.", "Use 2 agents."],
  ...["Keep using Astra for this thread.", "Resume automatic routing."],
];
const TASKS = [
  ...["", "continue", "Fix the typo in the README", "Add paging to the API", "Fix the deadlock"],
  ...["which file is that in?", "that's wrong", "thanks, that worked", "still failing"],
  "I tried twice and it still fails",
];

/** Each model lacks some efforts. All keep low, which the classifier needs. */
const anyCatalog = fc.tuple(
  ...RELEASE_CATALOG.map((model) =>
    fc
      .subarray(EFFORTS.slice(1))
      .map((efforts) => ({ ...model, efforts: ["low", ...efforts], defaultEffort: "low" })),
  ),
);

const anyThread = anyCatalog.chain((catalog) => {
  const pair = fc.constantFrom(
    ...catalog.flatMap(({ slug, efforts }) => efforts.map((effort) => ({ model: slug, effort }))),
  );
  const route = pair.map(({ model, effort }) => ({ model, reasoningEffort: effort }));
  const turn = fc.record({
    control: fc.constantFrom(...CONTROLS),
    task: fc.oneof(
      { arbitrary: fc.constantFrom(...TASKS), weight: 9 },
      fc.string({ unit: "binary" }),
    ),
    kind: fc.constantFrom("prompt", "prompt", "prompt", "plan", "goal", "review"),
    reply: fc.option(fc.constantFrom(...ROUTES), { nil: undefined }),
    tokens: fc.constantFrom(0, 30_000, 215_000, 260_000),
    idleMs: fc.constantFrom(0, Number.POSITIVE_INFINITY),
  });
  const routing = fc.record({
    minimumRoute: fc.constantFrom("economy", ...ROUTES),
    escalationReasoningEffort: fc.constantFrom(...EFFORTS),
  });
  const routes = fc.record({ economy: route, standard: route, deep: route });
  return fc.record({
    catalog: fc.constant(catalog),
    config: fc.record({
      routes,
      routing,
      mode: fc.constantFrom("route", "route", "route", "advisor"),
    }),
    current: pair,
    turns: fc.array(turn, { minLength: 3, maxLength: 8 }),
  });
});

function forEachTurn(check) {
  const property = fc.property(anyThread, ({ turns, ...start }) => {
    let facts = factsOf(start);
    for (const { control, task, kind, reply, tokens, idleMs } of turns) {
      facts = { ...facts, kind, history: historyOf(facts.current, tokens), now: idleMs };
      const draft = decide(parsePrompt(`${control} ${task}`), facts);
      const units = ["repo_reader", "repo_reviewer"];
      const outcome = finish(draft, reply && { reply: planOf(units, reply) }, facts);
      check(outcome, facts);
      facts = factsAfter(facts, outcome);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
}

test("an automatic decision uses only configured models, or keeps the pair with no task open", () => {
  forEachTurn(({ decision }, { config, current, recent }) => {
    const keeps = decision.method === "followup" && !recent[0]?.openTask;
    if (!isAutomatic(decision) || (keeps && decision.pair.model === current.model)) return;
    expect(ROUTES.map((route) => config.routes[route].model)).toContain(decision.pair.model);
  });
});

test("a config whose pairs the catalog has decides any prompt, on pairs that it has too", () => {
  forEachTurn(({ decision, plan }, { config, catalog }) => {
    for (const [key, pair] of configuredPairs(config))
      if (key.startsWith("routes")) requirePair(catalog, pair);
    for (const { pair } of [decision, ...plan])
      expect(findModel(catalog, pair.model).efforts).toContain(pair.effort);
  });
});
