import { expect, test } from "vitest";
import { localRouter } from "../../src/cli/what-if.ts";
import { RELEASE_CATALOG } from "../../src/codex/catalog.ts";
import { defaultConfig } from "../../src/config/schema.ts";
import { buildReport } from "../../src/report/build.ts";
import { dollars, tokens } from "../../src/report/format.ts";
import { renderHtml } from "../../src/report/html/page.ts";
import { writeJson } from "../../src/report/json.ts";
import { createProgress } from "../../src/report/terminal/progress.ts";
import { fit, wantsColor } from "../../src/report/terminal/text.ts";
import { renderTerminal } from "../../src/report/terminal/view.ts";
import { child, id, LUNA, transcript } from "./transcripts.ts";

function busyReport(options = {}) {
  const root = transcript(id(1), { cwd: "/code/<script>\x1b[2Ja-very-long-project-name" });
  root.turn("a", "gpt-6.3-astra").prompt("Add a CSV export, with tests").record([9e9, 1e9, 5e7]);
  root
    .at("2027-03-01T12:00Z")
    .turn("b", `"><img src=x>${"m".repeat(90)}`)
    .record([10])
    .save();
  child(id(2), id(1), "tx_a_1_repo_reviewer").turn("c", LUNA, "medium", "a").record([50]).save();
  return buildReport(options);
}

test.each([40, 60, 80])("the terminal view fits %d columns and holds no escape code", (columns) => {
  const router = localRouter(defaultConfig(), RELEASE_CATALOG);
  const text = [{}, { router }]
    .map((options) => renderTerminal(busyReport(options), { columns }))
    .join("");
  expect(text).toContain("Effort  ");
  expect(Math.max(...text.split("\n").map((line) => line.length))).toBe(columns);
  expect(text).not.toContain("\x1b");
});

test("a turn lists its agents", () => {
  const report = busyReport();
  expect(renderTerminal(report)).toMatch(
    /turn 1.*\n.*├ root.*\n.*└ repo_reviewer gpt-6-luna\/medium/,
  );
});

test("the page loads nothing, and names from a transcript stay text", () => {
  const page = renderHtml(busyReport());
  expect(page).not.toMatch(/<script|<img|<link|https?:|url\(|NaN|undefined/);
  expect(page).toContain("&#60;script&#62;");
  expect(page.match(/class="column"/g)?.length).toBeGreaterThan(50);
});

test("an empty history says so in both views", () => {
  for (const render of [renderTerminal, renderHtml])
    expect(render(buildReport())).toContain("No Codex usage found");
});

test("JSON written in pieces is the report", () => {
  const report = { ...busyReport(), warnings: Array(5000).fill("a line\nbreak") };
  const pieces = [];
  writeJson(report, (text) => pieces.push(text));
  expect(pieces.length).toBeGreaterThan(1);
  expect(JSON.parse(pieces.join(""))).toEqual(report);
});

test.each([
  [true, {}, true],
  [false, {}, false],
  [true, { NO_COLOR: "1", FORCE_COLOR: "1" }, false],
  [true, { NO_COLOR: "" }, true],
  [true, { TERM: "dumb" }, false],
  [false, { FORCE_COLOR: "1" }, true],
])("on a terminal (%s) with %j, colour is %s", (isTerminal, env, color) => {
  expect(wantsColor(isTerminal, env)).toBe(color);
});

test("progress shows only once a scan is long, and is erased", () => {
  const written = [];
  let now = 0;
  const progress = createProgress(
    (text) => written.push(text),
    () => now,
  );
  progress.update(1, 10);
  progress.clear();
  expect(written).toEqual([]);
  now = 1000;
  progress.update(5, 10);
  progress.clear();
  expect(written).toEqual([expect.stringContaining("50%"), "\r\x1b[K"]);
});

test("figures are short, and a small cost never reads as free", () => {
  expect([0, 0.00004, 0.0042, -1.5, 12345.6].map(dollars)).toEqual([
    "$0.00",
    "<$0.0001",
    "$0.0042",
    "-$1.50",
    "$12,346",
  ]);
  expect([999, 1000, 99_960, 999_600, 4.2e9].map(tokens)).toEqual([
    "999",
    "1.0K",
    "100K",
    "1.0M",
    "4.2B",
  ]);
  expect([fit("商店项目", 6), fit("商店", 6)]).toEqual(["商店… ", "商店  "]);
});
