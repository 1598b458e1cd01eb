import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { buildReport } from "../../src/report/build.ts";
import { INDEX_FORMAT } from "../../src/report/transcript.ts";
import { readUsageIndex, usageIndexPath, writeUsageIndex } from "../../src/store/usage-index.ts";
import { encodeVarints, VarintReader } from "../../src/store/varints.ts";
import { statePath } from "../../src/system/paths.ts";
import { child, id, LUNA, SOL, saveFile, transcript } from "./transcripts.ts";

const thread = (number) =>
  transcript(id(number)).turn(`turn-${number}`).prompt("private words").record([100, 20, 3, 5]);

function run(options = {}) {
  let filesRead = 0;
  const report = buildReport({ ...options, onProgress: () => filesRead++ });
  return { report, filesRead, input: report.totals.inputTokens };
}

test("a repeat report is the same and reads no transcript", () => {
  thread(1).tier("priority").turn("b", LUNA).record([300_000]).save();
  child(id(2), id(1)).turn("c", LUNA, "low", "b").record([5]).save();
  const first = run();
  expect(first.filesRead).toBe(2);
  expect(run()).toEqual({ ...first, filesRead: 0 });
});

test("only changed files are read again; archived ones stay and deleted ones leave", () => {
  const [, second, third] = [1, 2, 3].map((number) => thread(number).save());
  run();
  thread(1).record([1]).save();
  saveFile("archived_sessions/keep", "");
  renameSync(second, join(process.env.CODEX_HOME, `archived_sessions/rollout-${id(2)}.jsonl`));
  expect(run()).toMatchObject({ filesRead: 1, input: 301 });
  rmSync(third);
  expect(run()).toMatchObject({ filesRead: 0, input: 201 });
  expect(readUsageIndex(INDEX_FORMAT).entries.size).toBe(2);
});

test("a growing file is read on from where the last report stopped", () => {
  const growing = thread(1).row("response_item", { padding: "x".repeat(5000) });
  const path = growing.save();
  run();
  // Only a second reading of the old bytes would see this.
  writeFileSync(
    path,
    growing.record([1]).text().replace('"input_tokens":100', '"input_tokens":900'),
  );
  expect(run().input).toBe(101);
  rmSync(usageIndexPath());
  expect(run().input).toBe(901);
});

test("new prices apply to what is already in the index", () => {
  thread(1).save();
  run();
  const { report, filesRead } = run({ prices: { [SOL]: { input: 0, cached: 0, output: 1e6 } } });
  expect([report.totals.costUsd, filesRead]).toEqual([3, 0]);
});

test("the index is private, holds no text, id or path, and is all that a report writes", () => {
  thread(1).turn("b", "/home/me/models/tiny.gguf").record([1]).save();
  run();
  expect(readdirSync(statePath())).toEqual(["usage.index"]);
  expect(statSync(usageIndexPath()).mode & 0o777).toBe(0o600);
  expect(readFileSync(usageIndexPath(), "latin1")).not.toMatch(
    /private|00000000-|turn-1|shop|home|rollout/,
  );
});

test.each([
  ["cut short", (bytes) => writeFileSync(usageIndexPath(), bytes.subarray(0, -2))],
  [
    "changed in one bit",
    (bytes) => writeFileSync(usageIndexPath(), bytes.with(-1, bytes.at(-1) ^ 1)),
  ],
  ["of another format", () => writeUsageIndex(INDEX_FORMAT + 1, readUsageIndex(INDEX_FORMAT))],
])("an index that is %s is built again", (_, damage) => {
  thread(1).save();
  const first = run();
  damage(readFileSync(usageIndexPath()));
  expect(run()).toEqual(first);
});

test("a report works when the index cannot be written", () => {
  thread(1).save();
  saveFile("tokenx/usage.index/in-the-way", "");
  expect(run()).toMatchObject({
    input: 100,
    report: { warnings: [expect.stringContaining("index could not be saved")] },
  });
});

test("any safe whole number survives the index's encoding", () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.maxSafeNat(), fc.nat(300))), (numbers) => {
      const reader = new VarintReader(encodeVarints(numbers));
      expect(numbers.map(() => reader.next())).toEqual(numbers);
      expect(reader.done).toBe(true);
    }),
  );
});
