import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { localRouter } from "../../src/cli/what-if.ts";
import { RELEASE_CATALOG as catalog } from "../../src/codex/catalog.ts";
import { parseConfig } from "../../src/config/schema.ts";
import { routeTurn } from "../../src/launch/route-turn.ts";
import { buildReport } from "../../src/report/build.ts";
import { inheritPin } from "../../src/store/choices.ts";
import { openStore } from "../../src/store/store.ts";
import { commit } from "../../src/turn/commit.ts";
import { readGauges } from "../../src/usage/read-gauges.ts";
import { id, LUNA, SOL, transcript } from "./transcripts.ts";

const config = parseConfig({});
const USUAL = { model: SOL, effort: "high" };
const TYPO = "Fix the typo in the README";
const RACE = "Find the race condition in the token refresh and fix it";
const OTHERS = [
  "Add a CSV export to the orders page, with tests",
  "continue",
  "I tried twice and it still fails",
  "Use Astra for this",
  "Pin terra/high for this session",
  "clear the model pin",
];

let serial = 0;

/** A launcher's decisions, and those of `--what-if` on the same steps as plain Codex ran them. */
async function play(steps) {
  const folder = join(process.env.CODEX_HOME, "sessions");
  const run = { cwd: process.env.HOME, flags: [] };
  const store = openStore();
  const open = (sessionId, fileId, meta, now) => {
    const name = `sessions/${1e6 + ++serial}-${sessionId}_${fileId}.jsonl`;
    const [routed, plain] = [0, 1].map((n) => transcript(sessionId, meta(n), now));
    return { sessionId, fileId, name, routed, plain, both: [routed, plain] };
  };
  const firstId = id(++serial);
  const files = [open(firstId, firstId, () => ({}), undefined)];
  const launched = [];
  let current = USUAL;
  let total = 0;
  for (const { prompt, tokens, rest = 0, before } of steps) {
    let file = files.at(-1);
    if (before === "compact") for (const thread of file.both) thread.compact([total], 15_000);
    if (before === "fork" || before === "revert") {
      const [old, fileId] = [file, id(++serial)];
      const forked = before === "fork" ? { forked_from_id: old.sessionId } : {};
      const meta = (n) => ({ ...forked, history_base: old.both[n].base(old.fileId) });
      old.routed.save(old.name);
      file = open(before === "fork" ? fileId : old.sessionId, fileId, meta, old.routed.now());
      inheritPin(store, old.sessionId, file.sessionId);
      files.push(file);
    }
    for (const thread of file.both) thread.wait(rest);
    const { sessionId, routed } = file;
    const context = { config, catalog, store, run, now: routed.now() };
    const { history } = readGauges(routed.save(file.name));
    const facts = { sessionId, kind: "prompt", mayClassify: false, usual: USUAL };
    const { record: outcome } = await routeTurn(context, { ...facts, prompt, current, history });
    const turnId = `turn-${++serial}`;
    commit(context, { sessionId, turnId }, outcome, true);
    current = outcome.decision.pair;
    launched.push({ route: outcome.decision.route, pair: current });
    total += tokens;
    for (const [n, { model, effort }] of [current, USUAL].entries()) {
      const usage = [tokens, 0, 2000];
      file.both[n]
        .turn(n ? `plain-${turnId}` : turnId, model, effort)
        .prompt(prompt)
        .record(usage)
        .count([total], usage);
    }
  }
  for (const { plain, name } of files) plain.save(name);
  const { byThread } = buildReport({ catalog, router: localRouter(config, catalog) });
  rmSync(folder, { recursive: true });
  const turns = byThread.flatMap(({ turns }) => turns);
  turns.sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  return { launched, replayed: turns.map(({ wouldRun }) => wouldRun) };
}

test.each([undefined, "fork"])(
  "a cold thread too large for Luna stays on Sol (%s)",
  async (before) => {
    const playAt = (tokens) =>
      play([
        { prompt: RACE, tokens },
        { prompt: TYPO, tokens: 20_000, rest: 7_300_000, before },
      ]);
    const [large, small] = [await playAt(240_000), await playAt(90_000)];
    expect([large, small].map(({ replayed }) => replayed[1].pair.model)).toEqual([SOL, LUNA]);
    expect(large.replayed).toEqual(large.launched);
  },
);

test("--what-if decides as the launcher does, through forks, reverts and compactions", async () => {
  const step = fc.record({
    prompt: fc.oneof(fc.constantFrom(TYPO, RACE), fc.constantFrom(TYPO, ...OTHERS)),
    tokens: fc.constantFrom(5_000, 19_000, 60_000, 150_000, 220_000, 240_000, 400_000),
    rest: fc.constantFrom(1_000, 1_790_000, 1_810_000, 30_000_000),
    before: fc.constantFrom(undefined, undefined, "compact", "fork", "revert"),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 8 }), async (steps) => {
      const { launched, replayed } = await play(steps);
      expect(replayed).toEqual(launched);
    }),
    { numRuns: 80 },
  );
});
