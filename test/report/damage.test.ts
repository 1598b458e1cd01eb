import { appendFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_LINE_BYTES } from "../../src/codex/transcript/forward.ts";
import { buildReport } from "../../src/report/build.ts";
import { id, saveFile, transcript } from "./transcripts.ts";

const thread = () => transcript(id(1)).turn("a").record([100]);
const outcome = () => {
  const { totals, warnings } = buildReport();
  return [totals.inputTokens, ...warnings];
};
const saying = (text) => expect.stringContaining(text);

test("a half-written last line is reported, and counted once it is whole", () => {
  const line = thread().record([50]).lines.at(-1);
  const path = thread().save();
  appendFileSync(path, line.slice(0, -1));
  expect(outcome()).toEqual([100, saying("Skipped 1 line")]);
  expect(outcome()).toEqual([100, saying(`rollout-${id(1)}.jsonl`)]);
  appendFileSync(path, "}");
  expect(outcome()).toEqual([150]);
});

test("a huge line of conversation is passed over, and a huge usage row is reported", () => {
  const huge = "x".repeat(MAX_LINE_BYTES + 5);
  thread().row("response_item", { huge }).record([20]).save();
  expect(outcome()).toEqual([120]);
  thread().record([7], { huge }).record([20]).save();
  expect(outcome()).toEqual([120, saying("Skipped 1 line")]);
});

test("rows are read wherever the chunks of a long file end", () => {
  const long = transcript(id(1)).turn("a");
  for (let size = 0; size < 3000; size++) long.record([1], { padding: "é".repeat(size % 700) });
  long.record([1], { padding: "x".repeat(600_000) }).save();
  expect(outcome()).toEqual([3001]);
});

test("usage rows quoted in a conversation are not counted", () => {
  const quoted = thread().lines.at(-1);
  thread()
    .row("response_item", { output: quoted, nested: JSON.parse(quoted) })
    .row("compacted", JSON.parse(quoted))
    .save();
  expect(outcome()).toEqual([100]);
});

test("an unknown row is ignored, and reported if it holds token counts", () => {
  thread().row("weather", { sky: "blue" }).event("novel", {}).save();
  expect(outcome()).toEqual([100]);
  thread().row("usage_v3", { input_tokens: 5 }).save();
  expect(outcome()).toEqual([100, saying("1 row of an unknown type")]);
});

test("rows with impossible values are skipped and reported", () => {
  const broken = thread().record([-1]).record(["9"]).record([1.5]).record([1], { usage: null });
  broken
    .row("token_usage_record", null)
    .raw("null", "garbage", broken.lines[2].replace(/20[^"]+/, "soon"))
    .save();
  expect(outcome()).toEqual([100, saying("Skipped 8 lines")]);
});

test.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte order mark", (text) => `\ufeff${text}`],
  ["blank lines", (text) => `\n${text.replaceAll("\n", "\n \n")}`],
  ["spaces after colons", (text) => text.replaceAll('":', '": ')],
  [
    "keys in another order",
    (text) => text.replace(/^\{("timestamp":"[^"]+"),(.*)\}$/gm, "{$2,$1}"),
  ],
])("a transcript with %s gives the same report", (_, change) => {
  const text = thread().oldTurn("b").count([30]).text();
  saveFile("sessions/a.jsonl", text);
  const clean = buildReport();
  saveFile("sessions/a.jsonl", `${change(text)}\n`);
  expect(buildReport()).toEqual(clean);
  expect(clean.totals.inputTokens).toBe(130);
});

test.each([
  ["a dangling link", (path) => symlinkSync("nowhere", `${path}.jsonl`)],
  ["a folder", (path) => mkdirSync(`${path}.jsonl`)],
  [
    "a broken archive",
    (path) => appendFileSync(`${path}.jsonl.zst`, "this is not zstd data at all"),
  ],
])("%s in place of a transcript is named in every report", (_, make) => {
  thread().save();
  make(join(process.env.CODEX_HOME, "sessions/bad"));
  for (const _run of [1, 2])
    expect(outcome()).toEqual([100, expect.stringMatching(/1 unreadable file.*bad\.jsonl/)]);
});

test("a link back up the tree counts nothing twice", () => {
  thread().save();
  symlinkSync("..", join(process.env.CODEX_HOME, "sessions/2027/loop"));
  expect(outcome()).toEqual([100]);
});
