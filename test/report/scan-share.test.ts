import { on } from "node:events";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseRow, toUsage } from "../../src/codex/transcript/rows.ts";
import { parseTotals, parseUsageRecord } from "../../src/codex/transcript/usage-rows.ts";
import { loadHistory } from "../../src/report/history.ts";
import { scanInThreads, startHelper } from "../../src/report/scan-share.ts";
import { INDEX_FORMAT, Transcript } from "../../src/report/transcript.ts";
import { readUsageIndex } from "../../src/store/usage-index.ts";
import { id, LUNA, later, SOL, transcript } from "./transcripts.ts";

function smallHistory() {
  for (let number = 1; number <= 6; number++) {
    transcript(id(number))
      .turn("a", number % 2 ? SOL : LUNA)
      .record([number * 10])
      .save();
  }
  later(id(8), { forked_from_id: id(7) })
    .count([5], [5])
    .save();
  const { transcripts } = loadHistory();
  const files = transcripts.map(({ file }) => ({ ...file, bytes: 1e9 }));
  const threads = new Set(transcripts.map(({ thread }) => thread));
  const { salt } = readUsageIndex(INDEX_FORMAT);
  const job = { files, paths: files.map(({ path }) => path), salt, threads };
  return { job, spans: transcripts.map((one) => one.spans()) };
}

test("a helper thread reads what the main one would, and leaves it a deleted thread's fork", async () => {
  const { job, spans } = smallHistory();
  const { worker, port } = startHelper({ ...job, next: new Int32Array(new SharedArrayBuffer(4)) });
  worker.ref();
  const read = [];
  for await (const [[position, entry, codes]] of on(port, "message", { close: ["close"] })) {
    read[position] = new Transcript(job.files[position], entry, codes).spans();
  }
  expect(read).toEqual(spans.slice(0, 6));
});

test("entries from several threads are all in the index's own codes", () => {
  const { job, spans } = smallHistory();
  const codes = ["another model", LUNA];
  const read = new Map();
  scanInThreads(job, codes, (file, entry) => {
    // Time for the helper to start and take the other files.
    if (read.size === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700);
    read.set(job.files.indexOf(file), new Transcript(file, entry, codes).spans());
  });
  expect(read).toEqual(new Map([...read.keys()].map((position) => [position, spans[position]])));
});

test("a usage row gives the same counts whether it is matched or parsed, whole or damaged", () => {
  const usage = fc.tuple(fc.nat(), fc.nat(), fc.option(fc.nat(), { nil: undefined }), fc.nat());
  const wire = ([input_tokens, cached_input_tokens, cache_write_input_tokens, output_tokens]) => ({
    input_tokens,
    cached_input_tokens,
    cache_write_input_tokens,
    output_tokens,
    total_tokens: 1,
  });
  const row = (type, payload) =>
    JSON.stringify({ timestamp: "2027-01-05T12:00:00.000Z", ordinal: 1, type, payload });
  const view = (text) => ({
    bytes: Buffer.from(text),
    start: 0,
    end: Buffer.byteLength(text),
    cut: false,
  });
  const gist = (found) => {
    const { usage: own, info, thread_id, turn_id, root_turn_id, model } = found?.payload ?? {};
    const counts = [own, info?.total_token_usage, info?.last_token_usage].map(toUsage);
    return [found?.timestamp, thread_id, turn_id, root_turn_id, model, counts];
  };
  const models = fc.constantFrom(SOL, "openai/é", 'a"b');
  fc.assert(
    fc.property(usage, usage, models, fc.option(fc.nat(600)), (first, second, model, tear) => {
      const ids = {
        thread_id: "t",
        turn_id: "u",
        session_id: "s",
        root_turn_id: "r",
        response_id: "x",
      };
      const rows = [
        [
          parseUsageRecord,
          row("token_usage_record", {
            ...ids,
            model,
            usage: wire(first),
            turn_token_usage: wire(second),
          }),
        ],
        [
          parseTotals,
          row("event_msg", {
            type: "token_count",
            info: { total_token_usage: wire(first), last_token_usage: wire(second) },
            rate_limits: null,
          }),
        ],
      ];
      for (const [parse, whole] of rows) {
        const text = tear === null ? whole : whole.slice(0, tear) + whole;
        expect(gist(parse(view(text)))).toEqual(gist(parseRow(text)));
      }
    }),
    { seed: 17, numRuns: 300 },
  );
});
