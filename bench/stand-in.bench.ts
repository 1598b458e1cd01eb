import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { barePath, EDITOR_ARGS, standInOf, writeAt } from "../test/support/stand-in.ts";
import { CODEX, TOKENX } from "../test/support/world.ts";
import { median, printTable, race } from "./measure.ts";
import { benchWorld } from "./worlds.ts";

const ROUNDS = 101;

/** From the start of the process to the reply to `initialize`. The commands take turns. */
export default async function standIn(): Promise<void> {
  const world = await benchWorld(0);
  // Codex itself starts sooner with fewer tools on PATH, so all have the same ones.
  const bare = barePath(world);
  const PATH = `${dirname(CODEX)}:${bare}`;
  const file = standInOf(world);
  const cases = [
    ["tokenx app-server", PATH, process.execPath, TOKENX, "codex"],
    ["the stand-in", PATH, file],
    ["the stand-in, with a bare PATH", bare, file],
    ["the stand-in, first on PATH", `${dirname(file)}:${PATH}`, file],
  ];
  const samples = cases.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, [, path, ...command]] of cases.entries()) {
      world.env.PATH = path;
      const start = performance.now();
      const editor = await world.connect([...command, ...EDITOR_ARGS]);
      samples[index].push(performance.now() - start);
      await editor.close();
    }
  }
  printTable([
    ["Start to handshake, median", "ms"],
    ...cases.map(([name], index) => [name, median(samples[index])]),
    ["of which the stand-in's own", await ownTime(world)],
  ]);
}

/** The totals vary by more than this, so a copy is timed that ends where it would become Node. */
async function ownTime(world): Promise<number> {
  const text = readFileSync(standInOf(world), "utf8").replace('exec "$tx_node"', "exit 42;");
  const copy = writeAt(join(world.root, "copy"), text, 0o755);
  const run = (): void => {
    const { status } = spawnSync(copy, EDITOR_ARGS, { env: world.env, stdio: "ignore" });
    if (status !== 42) throw new Error(`The stand-in did not choose TokenX: exit ${status}.`);
  };
  // Starting any process is a cost of `tokenx app-server` too.
  const nothing = () => spawnSync("/usr/bin/true", { env: world.env, stdio: "ignore" });
  const times = await race(10 * ROUNDS, { run, nothing });
  return times.run - times.nothing;
}
