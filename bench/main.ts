import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { disposeWorlds } from "../test/support/world.ts";

// Each `<name>.bench.ts` beside this file exports one section. `npm run bench -- NAME` picks some.
const sections = readdirSync(import.meta.dirname).flatMap(
  (file) => file.match(/^(.+)\.bench\.ts$/)?.[1] ?? [],
);
const wanted = process.argv.slice(2);
const unknown = wanted.filter((name) => !sections.includes(name));
if (unknown.length > 0) {
  console.error(`No section ${unknown.join(", ")}. There are: ${sections.join(", ")}.`);
  process.exit(1);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of wanted.length > 0 ? wanted : sections) {
  console.log(`\n## ${name}`);
  try {
    await (await import(`./${name}.bench.ts`)).default();
  } finally {
    await disposeWorlds();
  }
}
