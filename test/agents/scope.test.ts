import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findOverlap, patchFault } from "../../src/agents/scope.ts";
import { patchPaths } from "../../src/codex/patch.ts";
import { placesOf } from "../../src/system/project-path.ts";

const WRITER = { role: "implementer", policy: "REACT", route: "standard", files: ["mine/"] };

test.each([
  [WRITER, ["mine/a"], undefined],
  [WRITER, ["mine/a", "mine2/a"], "mine2/a is not among your allowed files"],
  [WRITER, [], "the patch names no file"],
  [{ ...WRITER, files: ["./"] }, ["../a"], "../a is not among your allowed files"],
  [{ ...WRITER, policy: "SPEC", route: "economy" }, ["mine/a"], "under SPEC you only explore"],
  [{ ...WRITER, role: "test_runner" }, ["mine/a"], "a test_runner changes no file"],
])("%j patching %j: %s", (rights, paths, fault) => {
  expect(patchFault(rights, paths)).toBe(fault);
});

test("a folder overlaps its files, and not a file that only shares its start", () => {
  expect(findOverlap(["src/"], ["src/a.ts"])).toBe("src/a.ts");
  expect(findOverlap(["src/a"], ["src/a.ts", "src/a2/"])).toBeUndefined();
});

test("every header of a patch is found, however it is spaced", () => {
  const patch =
    "*** Begin Patch\r\n\u0085 *** Update File: a b \r\n*** Move to: c\n+*** Add File: no\n*** Delete File: d";
  expect(new Set(patchPaths(patch))).toEqual(new Set(["a b ", "a b", "c", "d"]));
});

test("no path that passes lets a write land outside the allowed folder", () => {
  const project = fs.realpathSync(fs.mkdtempSync(join(process.env.HOME, "project-")));
  for (const folder of ["mine/deep", "theirs/deep"])
    fs.mkdirSync(join(project, folder), { recursive: true });
  const links = {
    "mine/out": "../theirs/deep",
    "mine/dangling": "../theirs/new",
    "theirs/in": "../mine/deep",
    "mine/here": "deep",
  };
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(target, join(project, link));
  const segment = fc.constantFrom(
    "mine",
    "theirs",
    "deep",
    "out",
    "dangling",
    "in",
    "here",
    "..",
    ".",
    "",
    "new",
  );
  const paths = fc
    .sample(fc.tuple(fc.constantFrom("mine", "theirs"), fc.array(segment, { maxLength: 4 })), 3000)
    .map((parts) => parts.flat().join("/"));
  let written = 0;
  for (const path of new Set(paths)) {
    try {
      if (patchFault(WRITER, placesOf(project, project, path))) continue;
      fs.writeFileSync(`${project}/${path}`, "");
    } catch {
      continue;
    }
    const landed = fs.realpathSync.native(`${project}/${path}`);
    expect(landed.startsWith(join(project, "mine/")), path).toBe(true);
    fs.rmSync(landed);
    written++;
  }
  expect(written).toBeGreaterThan(20);
});

test("no text around a header hides its path", () => {
  const noise = fc.string({ unit: fc.constantFrom(..."*+-@ \t\r\n\u2028:", "*** Add File: ") });
  fc.assert(
    fc.property(noise, noise, (before, after) => {
      expect(patchPaths(`${before}\n*** Move to: theirs/a\n${after}`)).toContain("theirs/a");
    }),
  );
});
