import { dirname } from "node:path";
import { barePath, EDITOR_ARGS, standInOf } from "../test/support/stand-in.ts";
import { CODEX, TOKENX } from "../test/support/world.ts";
import { median, printTable } from "./measure.ts";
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
  const added = (times: number[]): number =>
    median(times.map((time, round) => time - samples[0][round]));
  printTable([
    ["Start to handshake, medians", "ms", "added, ms"],
    ...cases.map(([name], index) => [name, median(samples[index]), added(samples[index])]),
  ]);
}
