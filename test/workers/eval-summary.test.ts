import { expect, test } from "vitest";
import { summarize } from "../../src/workers/eval/summary.ts";
import { formatSummary } from "../../src/workers/eval/view.ts";
import { wasteOf } from "../../src/workers/eval/waste.ts";

/** One run for each digit: a string is a repeat, and its digits are the tasks, 1 for correct. */
const runs = (variant, repeats, more = {}) =>
  repeats.flatMap((digits, repeat) =>
    [...digits].map((digit, index) => ({
      ...{
        agent: "flash",
        variant,
        repeat,
        task: `t${index}`,
        kind: index < 2 ? "code" : "answer",
      },
      ...{ correct: digit === "1", converged: true, tokens: 100, usd: 0.5, seconds: 2 },
      ...{ toolCalls: index, needlessReads: 0, unboundedSearches: 0, ...more },
    })),
  );

test("variants rank by correctness, however cheap the wrong ones are, and then by tokens", () => {
  const [{ ranking }] = summarize([
    ...runs("plain", ["1000"], { tokens: 1 }),
    ...runs("contract", ["1110"], { tokens: 900 }),
    ...runs("tuned", ["0111"], { tokens: 800 }),
  ]);
  expect(ranking.map(({ variant }) => variant)).toEqual(["tuned", "contract", "plain"]);
  expect(ranking[0]).toMatchObject({
    correct: 0.75,
    code: 0.5,
    answer: 1,
    cause: null,
    toolCalls: 1.5,
    noise: null,
  });
});

test("Flash and Pro are scored apart", () => {
  const summaries = summarize([
    ...runs("plain", ["11"], { agent: "pro" }),
    ...runs("plain", ["00"]),
  ]);
  expect(summaries.map(({ agent, ranking }) => [agent, ranking[0].correct])).toEqual([
    ["flash", 0],
    ["pro", 1],
  ]);
});

test("noise is the deviation between repeats, and unknown usage is not counted as free", () => {
  const cutOff = { tokens: null, usd: null, converged: false, repeat: 2 };
  const [{ ranking }] = summarize([
    ...runs("plain", ["1111", "1100"]),
    ...runs("plain", ["0000"], cutOff),
  ]);
  expect(ranking[0]).toMatchObject({
    runs: 12,
    correct: 0.5,
    noise: 0.5,
    converged: 2 / 3,
    tokens: 100,
    usd: 0.5,
  });
});

test("a block earns its place only with a gain of more than two standard errors", () => {
  const [summary] = summarize([
    ...runs("plain", ["00000011"]),
    ...runs("contract", ["11111011"]),
    ...runs("tuned", ["11111111"]),
  ]);
  expect(summary.effects).toEqual([
    { block: "contract", gain: 0.625, margin: expect.closeTo(0.366, 3), verdict: "helps" },
    { block: "tuning", gain: 0.125, margin: expect.closeTo(0.25, 6), verdict: "within noise" },
  ]);
  expect(formatSummary(summary)).toContain("The contract block: +62.5 ± 36.6 points, helps.");
  const verdict = (plain, contract) =>
    summarize([...runs("plain", [plain]), ...runs("contract", [contract])])[0].effects[0].verdict;
  expect([verdict("111111", "000001"), verdict("00", "11")]).toEqual(["hurts", "too few tasks"]);
});

test.each([
  ["cat src/a.js", 0, 0],
  ["cat src/a.js ./docs/b.md && sed -n 1,9p /work/docs/b.md", 2, 0],
  ["echo 'cat docs/b.md'", 0, 0],
  ["rg port", 0, 1],
  ["ls\ngrep -rn port . | sort; find . -name '*.js'; ls -R", 0, 3],
  ["rg port src/; grep -rn port docs; rg port src/a.js", 0, 0],
  ["rg port | head -20; rg -m 3 port; find . -maxdepth 1; grep port", 0, 0],
])(
  "%j makes %i needless reads and %i unbounded searches",
  (line, needlessReads, unboundedSearches) => {
    expect(wasteOf([line], ["src/a.js", "docs/b.md"], ["src/a.js"])).toEqual({
      needlessReads,
      unboundedSearches,
    });
  },
);
