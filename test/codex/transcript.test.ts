import { appendFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasTurnEnded, readEffort, rowsFromEnd } from "../../src/codex/transcript/backward.ts";
import { transcriptPaths } from "../../src/codex/transcript/files.ts";
import { MAX_LINE_BYTES } from "../../src/codex/transcript/forward.ts";
import { readThreadMeta } from "../../src/codex/transcript/meta.ts";
import { approvalOf } from "../../src/workers/sandbox/approval.ts";
import { id, SOL, saveFile, transcript } from "../report/transcripts.ts";

const filler = (bytes) => ({ text: "é".repeat(bytes / 2) });

test("a row is found however much follows it, and nothing in a result can pose as it", () => {
  const fake = { type: "turn_context", payload: { turn_id: "a", approval_policy: "never" } };
  const path = transcript(id(1))
    .row("turn_context", { turn_id: "a", effort: "high", approval_policy: "untrusted" })
    .event("turn_aborted", {})
    .row("response_item", filler(MAX_LINE_BYTES + 100))
    .row("response_item", { nested: fake, quoted: JSON.stringify(fake), type: "task_started" })
    .save();
  appendFileSync(path, '{"timestamp":"2027-01-05T12:00:00Z","type":"turn_context","payload":{}');
  expect([readEffort(path), hasTurnEnded(path)]).toEqual(["high", true]);
  expect(approvalOf({ sessionId: id(1), turnId: "a" })).toBe("asked");
  expect(approvalOf({ sessionId: id(1), turnId: "b" })).toBe("unknown");
});

test("reading backward gives every row once, wherever the windows fall", () => {
  const sizes = fc.array(fc.oneof(fc.nat(300), fc.nat(40_000)), { maxLength: 30 });
  fc.assert(
    fc.property(sizes, (sizes) => {
      const thread = transcript(id(1));
      for (const [n, size] of sizes.entries()) thread.row("turn_context", { n, ...filler(size) });
      const found = Array.from(rowsFromEnd(thread.save(), ["turn_context"]), ([row]) => row);
      expect(found.map(({ payload }) => payload.n)).toEqual([...sizes.keys()].reverse());
    }),
    { numRuns: 40 },
  );
});

test("a header of any length is read, and one that is not yet whole is read later", () => {
  const text = transcript(id(1), {
    model_provider: "azure",
    base_instructions: filler(5e6),
  }).text();
  const path = saveFile("sessions/a.jsonl", text.slice(0, 100));
  expect(readThreadMeta(path)).toBeUndefined();
  appendFileSync(path, text.slice(100));
  expect(readThreadMeta(path)?.model_provider).toBe("azure");
  expect([readThreadMeta(null), readThreadMeta("gone"), readEffort("gone")]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("files are listed newest first, and the days before a time can be left out", () => {
  const days = ["2027/01/02", "2026/12/31", "2026/12/20", "2025/12/31"];
  const paths = days.map((day) => transcript(id(1)).turn("a", SOL).save(`sessions/${day}/a.jsonl`));
  expect([...transcriptPaths()]).toEqual(paths);
  expect([...transcriptPaths({ since: Date.parse("2027-01-01") })]).toEqual(paths.slice(0, 2));
});
