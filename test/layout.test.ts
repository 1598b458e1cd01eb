import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../src/system/paths.ts";

/** As in docs/architecture.md: a folder imports only those after it. */
const FOLDERS = `main cli mcp hooks launch install turn advisor workers report usage router agents
  prompt codex store config system domain`.split(/\s+/);
const PURE = ["router", "agents", "prompt", "domain"];

const sources = readdirSync(packagePath("src"), { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => ({ path, text: readFileSync(packagePath("src", path), "utf8") }));
const folderOf = (path) => path.split("/")[0];

const imports = sources.flatMap(({ path, text }) =>
  [...text.matchAll(/(?:^(?:import|export)[^;"]*from |import\()"([^"]+)"/gm)].map(([, name]) => ({
    from: path,
    to: name.startsWith(".") ? join(dirname(path), name) : name,
  })),
);

test("imports point down the list of folders, dynamic ones too", () => {
  const rank = (path) => FOLDERS.indexOf(folderOf(path));
  expect(readdirSync(packagePath("src")).toSorted()).toEqual(FOLDERS.toSorted());
  expect(imports.length).toBeGreaterThan(sources.length);
  expect(imports.filter(({ from, to }) => rank(to) >= 0 && rank(to) < rank(from))).toEqual([]);
});

test("the rules touch no file, process or store", () => {
  const hasEffects =
    /^(node:(fs|child_process|net|http)|codex\/|store\/|system\/|config\/(?!schema))/;
  expect(
    imports.filter(({ from, to }) => PURE.includes(folderOf(from)) && hasEffects.test(to)),
  ).toEqual([]);
});

test("no exported name is defined twice", () => {
  const declaration = /^export (?:async )?(?:function\*?|const|class|interface|type) (\w+)/gm;
  const names = sources.flatMap(({ text }) =>
    [...text.matchAll(declaration)].map(([, name]) => name),
  );
  expect(names.length).toBeGreaterThan(sources.length);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
