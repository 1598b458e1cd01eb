import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import {
  programIn,
  withoutProgram,
  withoutSync,
  withProgram,
} from "../../src/install/editors/setting.ts";

const PROGRAM = `/home/Zoë "$&" \\/.codex/tokenx/bin/codex`;
const KEY = "chatgpt.cliExecutable";
const ENTRY = `"${KEY}": ${JSON.stringify(PROGRAM)}`;
const isOurs = (program) => program === PROGRAM;

function valuesOf(text) {
  const errors = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const values = parse(text.replace(/^\uFEFF/, ""), errors, options);
  expect(errors).toEqual([]);
  return values ?? {};
}

test("the setting goes in and comes out again to the byte, however the file is laid out", () => {
  const gap = fc.constantFrom(
    "",
    " ",
    "\n",
    "\n\t",
    "\n\n  ",
    " // a, {\n",
    '/* "b", */',
    "\n  // c\n  ",
  );
  const entry = fc.constantFrom(
    '"a": 1',
    `"[go]": {"${KEY}": "x",}`,
    '"url": "http://x/*y*/"',
    `"${KEY}": null`,
    `"${KEY}" : ""`,
    '"settingsSync.ignoredSettings": []',
    '"settingsSync.ignoredSettings": [ // d\n "a"\n]',
  );
  const entries = fc.uniqueArray(fc.tuple(gap, entry, gap), {
    selector: ([, text]) => text.split('"')[1],
  });
  const object = fc
    .tuple(entries, fc.boolean(), gap)
    .map(
      ([list, trails, end]) =>
        `{${list.map((parts) => parts.join("")).join(",")}${trails && list.length > 0 ? "," : ""}${end}}`,
    );
  const file = fc
    .tuple(
      fc.constantFrom("", "\uFEFF"),
      gap,
      fc.option(object, { nil: "" }),
      gap,
      fc.constantFrom("", "// end"),
    )
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(file, fc.constantFrom("\n", "\r\n"), fc.boolean(), (lines, lineEnd, syncs) => {
      const before = lines.replaceAll("\n", lineEnd);
      const [set, undo] = withProgram("It", before, PROGRAM);
      const [after, undoSync] = syncs ? withoutSync("It", set) : [set, {}];
      const values = { ...valuesOf(before), [KEY]: PROGRAM };
      const unsynced = "settingsSync.ignoredSettings";
      if (syncs) values[unsynced] = [KEY, ...(values[unsynced] ?? [])];
      expect(valuesOf(after)).toEqual(values);
      if (before.includes("\r\n")) expect(after).not.toMatch(/[^\r]\n/);
      expect(withoutProgram("It", after, isOurs, { ...undo, ...undoSync })).toBe(before);
    }),
    { numRuns: 500 },
  );
});

test("the setting takes the file's indentation, and no comment changes its line", () => {
  expect(withProgram("It", '{ // mine\n\t// font\n\t"a": 1 // why\n}', PROGRAM)[0]).toBe(
    `{ // mine\n\t${ENTRY},\n\t// font\n\t"a": 1 // why\n}`,
  );
});

test.each([
  [`{\n  "a": 1, // one\n  ${ENTRY}\n}`, '{\n  "a": 1 // one\n}'],
  [`{\n  "a": 1,\n  ${ENTRY}, // mine\n  "b": 2,\n}`, '{\n  "a": 1,\n   // mine\n  "b": 2,\n}'],
  [`{\n  ${ENTRY},\n  "a": 1,\n  ${ENTRY},\n}`, '{\n  "a": 1,\n}'],
  [`{"chatgpt": {"cliExecutable": ${JSON.stringify(PROGRAM)}, "a": 1}}`, '{"chatgpt": { "a": 1}}'],
  [`{"${KEY}": "/mine"}`, `{"${KEY}": "/mine"}`],
])("wherever the user has moved the setting, only it is removed: %j", (text, rest) => {
  expect(withoutProgram("It", text, isOurs, {})).toBe(rest);
});

test("a value is the one that the editor would use, and a broken file names its line", () => {
  expect(programIn("It", `{"${KEY}": "/a", "${KEY}": "/b"}`)).toBe("/b");
  expect(programIn("It", '{"chatgpt": {"cliExecutable": "/a"}}')).toBe("/a");
  expect(programIn("It", `{\n// "${KEY}": "/a"\n}`)).toBeUndefined();
  expect(() => programIn("It", '{\n"a": 1\n"b": 2}')).toThrow("comma expected on line 3");
  expect(() => programIn("It", "[]")).toThrow("object expected on line 1");
});
