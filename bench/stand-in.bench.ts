import { dirname } from "node:path";
import { barePath, EDITOR_ARGS, standInOf } from "../test/support/stand-in.ts";
import { CODEX, TOKENX } from "../test/support/world.ts";
import { median, printTable } from "./measure.ts";
import { benchWorld } from "./worlds.ts";

const ROUNDS = 151;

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
  // Other work on the machine moves a median by more than the stand-in takes, but not the fast runs.
  const fast = samples.map((times) =>
    median(times.toSorted((a, b) => a - b).slice(0, ROUNDS / 10)),
  );
  printTable([
    ["Start to handshake, ms", "Median", "Fastest tenth", "Added to that"],
    ...cases.map(([name], index) => [
      name,
      median(samples[index]),
      fast[index],
      fast[index] - fast[0],
    ]),
  ]);
}
