import { mkdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { buildReport } from "../../src/report/build.ts";
import { renderHtml } from "../../src/report/html/page.ts";
import { asLine } from "../../src/report/names.ts";
import { parsePeriod } from "../../src/report/period.ts";
import { renderTerminal } from "../../src/report/terminal/view.ts";
import { id, saveFile, transcript } from "./transcripts.ts";

function titled(title, cwd = "/code/shop") {
  transcript(id(1), { cwd }).turn("a").record([1000]).save();
  saveFile(
    "session_index.jsonl",
    `null\n{"id":\n${JSON.stringify({ id: id(1), thread_name: title })}\n`,
  );
}

test("a title stays text in both views, and within the screen", () => {
  titled(`\x1b[2J\x9b31m\u202e<img src=x>\n"b"\u2066\u2028c\ud800 ${"商❤️".repeat(90)}`);
  const report = buildReport();
  const [screen, page] = [renderTerminal(report), renderHtml(report)];
  expect(screen).toContain(' <img src=x> "b" c 商❤');
  expect(page).toContain(">&#60;img src=x&#62; &#34;b&#34; c 商❤");
  for (const view of [screen, page]) expect(view).not.toMatch(/[^\P{C}\n]|\ufe0f/u);
  expect(page).not.toContain("<img");
  const widths = screen.split("\n").map((line) => line.replaceAll("商", "xx").length);
  expect(Math.max(...widths)).toBe(80);
});

test("any text becomes one short line with no control character", () => {
  const odd = fc.constantFrom(..."\n\r\x1b\x85\u200f\u202e\u2029\u0301\u0301\u0301 a");
  const text = fc.array(fc.oneof(odd, fc.string({ unit: "binary" })), { size: "large" });
  fc.assert(
    fc.property(text, (parts) => {
      const line = asLine(parts.join("")) ?? "";
      expect(line).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]|\p{M}{4}| {2}/u);
      expect([...line].length).toBeLessThanOrEqual(101);
    }),
  );
});

test.each(["", "\x1b[32m"])("a title that holds a secret after %j is not shown", (code) => {
  titled(`Why is ${code}${["sk", "proj", "A1b2C3d4E5f6G7h8I9j0K1l2"].join("-")} refused?`);
  expect(buildReport().byThread[0]).toMatchObject({ title: undefined, project: "shop" });
});

test("a damaged database costs no report and no name", () => {
  titled("Checkout");
  saveFile("state_5.sqlite", "not a database, though long enough to be taken for one");
  expect(buildReport().costliestTurns[0].title).toBe("Checkout");
});

test("without titles, no view names a thread, a folder, a file or the home", () => {
  titled("Acquire Zebra Inc", "/code/zebra");
  transcript(id(2), { cwd: "/code/zebra" }).raw("{half").save("sessions/zebra.jsonl");
  saveFile("tokenx/state.db", "not a database, though long enough to be taken for one");
  const all = (titles) => {
    const report = buildReport({ titles, project: "zebra" });
    expect(report.warnings).toHaveLength(2);
    return [renderTerminal(report), renderHtml(report), JSON.stringify(report)].join();
  };
  expect(all(true)).toContain(process.env.CODEX_HOME);
  expect(all(false)).not.toContain(process.env.CODEX_HOME);
  expect(all(false)).not.toMatch(/zebra/i);
});

test("--project takes a folder's name or path, with the folders below it", () => {
  const real = join(process.env.HOME, "real");
  mkdirSync(real, { recursive: true });
  symlinkSync(real, `${real}-link`);
  const folders = ["/code/shop", "/code/shop/api", "/code/shopping", "C:\\work\\shop", real];
  for (const [index, cwd] of folders.entries())
    transcript(id(index), { cwd })
      .turn("a")
      .record([10 ** index])
      .save();
  const input = (project) => buildReport({ project }).totals.inputTokens;
  expect(["shop", "/code/shop/", "/code", "api", `${real}-link`].map(input)).toEqual([
    1011, 11, 111, 10, 10_000,
  ]);
  expect(() => input("sho")).toThrow('no thread began in a folder named "sho"');
});

test("a narrowed report says so, with or without titles", () => {
  titled("Checkout", process.cwd());
  const head = (options) => renderTerminal(buildReport(options)).split("\n")[0];
  expect(head({ project: "." })).toContain(`, in ${basename(process.cwd())}`);
  expect(head({ project: ".", titles: false })).toMatch(/, in one project$/);
  expect(head({ thread: id(1) })).toMatch(/, thread 00000001$/);
});

test("--since takes a time back from now, from the start of that quarter of an hour", () => {
  vi.setSystemTime("2027-01-05T17:20Z");
  const thread = transcript(id(1)).turn("a");
  for (const [index, time] of ["12:14", "12:16", "16:00"].entries())
    thread.at(`2027-01-05T${time}Z`).record([10 ** index]);
  thread.save();
  const since = (text) => buildReport({ period: parsePeriod({ since: text }) });
  expect(["5h", "90m", "1d", "1w"].map((text) => since(text).totals.inputTokens)).toEqual([
    110, 100, 111, 111,
  ]);
  expect(since("5h").period.from).toBe("2027-01-05T12:15:00.000Z");
  vi.useRealTimers();
});
