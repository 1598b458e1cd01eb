import { expect, test } from "vitest";
import { localRouter } from "../../src/cli/what-if.ts";
import { defaultConfig } from "../../src/config/schema.ts";
import { EFFORTS } from "../../src/domain/pairs.ts";
import { buildReport } from "../../src/report/build.ts";
import { parsePeriod } from "../../src/report/period.ts";
import { child, id, LUNA, later, SOL, transcript } from "./transcripts.ts";

const catalog = [SOL, LUNA].map((slug) => ({
  slug,
  listed: true,
  efforts: EFFORTS,
  defaultEffort: "low",
  contextWindow: 272_000,
  effortChangeKeepsCache: slug === SOL,
}));
const replay = (options) =>
  buildReport({ catalog, router: localRouter(defaultConfig(), catalog), ...options });
const routes = (report) => report.byThread[0].turns.map(({ wouldRun }) => wouldRun?.route);
const TYPO = "Fix the typo in the README";
const RACE = "Find the race condition in the token refresh and fix it";

test("a long thread stays on its warm model, and goes down once the cache is cold", () => {
  const thread = transcript(id(1)).turn("a").prompt(RACE).record([80_000]);
  thread.turn("b").prompt(TYPO).record([80_000, 80_000]);
  thread.at("2027-01-05T16:00Z").turn("c").prompt(TYPO).record([80_000]).save();
  expect(replay().byThread[0].turns.map(({ wouldRun }) => wouldRun.pair.model)).toEqual([
    SOL,
    SOL,
    LUNA,
  ]);
});

test("a follow-up keeps its route, also when the turn before it is outside the period", () => {
  const thread = transcript(id(1)).turn("a").prompt(RACE).record([10]);
  thread.at("2027-01-09T12:00Z").turn("b").prompt("continue").record([10]).save();
  const report = replay({ period: parsePeriod({ since: "2027-01-08" }) });
  expect([routes(report), report.whatIf.prompts]).toEqual([["deep"], 1]);
});

test("after a report, only the period's threads and their origins are read again, to the same result", () => {
  transcript(id(1)).turn("a").prompt(TYPO).record([10]).save();
  const origin = transcript(id(2)).turn("b").prompt(RACE).record([10]);
  origin.save();
  const fork = later(id(3), { forked_from_id: id(2), history_base: origin.base() }).at(
    "2027-01-09T12:00Z",
  );
  fork.turn("c").prompt(TYPO).record([10]).save();
  child(id(4), id(3)).at("2027-01-09T12:01Z").turn("d", SOL, "low", "c").record([10]).save();
  const run = () => {
    let files = 0;
    const period = parsePeriod({ since: "2027-01-08" });
    return [replay({ period, onProgress: () => files++ }).whatIf, files];
  };
  const [whatIf, files] = run();
  expect([whatIf.prompts, files]).toEqual([1, 4]);
  buildReport();
  expect(run()).toEqual([whatIf, 2]);
});

test("copied, steering and unanswered prompts are not replayed", () => {
  transcript(id(1)).save();
  const fork = later(id(2), { forked_from_id: id(1) })
    .turn("a")
    .prompt(RACE)
    .record([10], { thread_id: id(1) });
  fork.turn("b").prompt(RACE).turn("c").prompt(TYPO).record([10]).prompt(RACE).record([10]);
  fork.turn("compaction").record([10]).save();
  expect(replay().whatIf.byRoute).toMatchObject([{ route: "economy", prompts: 1 }]);
});

test("older transcripts, with no turn ids and a retired model, are replayed", () => {
  const thread = transcript(id(1));
  for (const [index, prompt] of ["continue", RACE].entries()) {
    thread
      .prompt(prompt)
      .oldTurn(undefined, "gpt-5-codex")
      .count([100 * (index + 1)]);
  }
  thread.save();
  expect(routes(replay())).toEqual(["standard", "deep"]);
});

test("a thread on another company's model is left alone", () => {
  transcript(id(1)).turn("a", "qwen").prompt(TYPO).record([10]).save();
  expect(replay().whatIf).toMatchObject({ prompts: 0, skippedPrompts: 1 });
});
