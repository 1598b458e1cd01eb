import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

/** Writes the config's JSON Schema. Its descriptions come from the tables in the manual. */
export async function writeConfigSchema(path) {
  const contents = `import { toJSONSchema } from "zod/mini";
    import { wholeConfigSchema } from "./src/config/schema.ts";
    export default toJSONSchema(wholeConfigSchema(), { io: "input", target: "draft-7" });`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    format: "esm",
    write: false,
  });
  const code = Buffer.from(outputFiles[0].contents).toString("base64");
  const { default: schema } = await import(`data:text/javascript;base64,${code}`);
  describe(schema, [], documentedKeys());
  writeFileSync(path, `${JSON.stringify(schema, null, 2)}\n`);
}

/** The rows "keys, default, meaning" of the manual's tables. */
const documentedKeys = () =>
  readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .flatMap((name) => readFileSync(`docs/${name}`, "utf8").split(/(?:\r?\n){2}/))
    .filter((block) => /^\| \w+ \| Default \| Meaning \|/.test(block))
    .flatMap((table) => table.split(/\r?\n/))
    .map((line) => line.split("|").map((cell) => cell.trim()))
    .filter((cells) => cells.length === 5 && cells[1].startsWith("`"))
    .map(([, keys, , meaning]) => ({
      keys: keys.replaceAll("`", "").split(", "),
      meaning: meaning.replace(/\[(.+?)\]\(.+?\)/g, "$1"),
    }));

const isKey = (documented, path) =>
  documented.split(".").length === path.length &&
  documented.split(".").every((part, index) => part.startsWith("<") || part === path[index]);

function describe(node, path, rows) {
  const row = rows.find(({ keys }) => keys.some((key) => isKey(key, path)));
  if (row) node.description = row.meaning;
  for (const [key, child] of Object.entries(node.properties ?? {})) {
    describe(child, [...path, key], rows);
  }
}
