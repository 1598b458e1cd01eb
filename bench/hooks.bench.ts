import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { shell, steps } from "../test/support/model-server.ts";
import { createWorld } from "../test/support/world.ts";
import { median, printTable } from "./measure.ts";
import { bothWorlds, largePrompt, SMALL_PROMPTS } from "./worlds.ts";

const TURNS = 120;

/** The resident hooks in real Codex, by the whole milliseconds that Codex reports for them. */
export default async function hooks(): Promise<void> {
  const worlds = [await emptyHookWorld(), ...(await bothWorlds())];
  const subjects = [];
  for (const world of worlds) {
    const client = await world.connect();
    subjects.push({ world, client, thread: await client.start(), samples: new Map() });
  }
  for (let round = 0; round <= TURNS; round++) {
    for (const { world, client, thread, samples } of subjects) {
      const record = (name: string, event: string, { hooks: runs }): void => {
        const times = runs.filter((run) => run.eventName === event).map((run) => run.durationMs);
        samples.set(name, [...(samples.get(name) ?? []), ...times]);
      };
      world.script.root = steps(round % 2 ? shell("true") : undefined);
      const turn = await thread.turn(SMALL_PROMPTS[round % SMALL_PROMPTS.length]);
      if (round === 0) continue;
      record("prompt", "userPromptSubmit", turn);
      record("a root's shell call", "preToolUse", turn);
      if (round % 20 > 0) continue;
      const fresh = await client.start({ ephemeral: true });
      record("a thread's first prompt", "userPromptSubmit", await fresh.turn("Bump the version."));
      record("100 KB prompt", "userPromptSubmit", await fresh.turn(largePrompt(100_000)));
    }
  }

  const mean = (times: number[]): number => times.reduce((a, b) => a + b) / times.length;
  const [baseline, ...ours] = subjects;
  printTable([
    [
      "mean ms, as Codex reports",
      "empty Node hook",
      "empty store",
      "1M rows",
      "ratio",
      "ratio, 1M rows",
    ],
    ...[...baseline.samples].map(([name, empty]) => {
      const means = ours.map(({ samples }) => mean(samples.get(name)));
      return [name, mean(empty), ...means, ...means.map((time) => time / mean(empty))];
    }),
  ]);
  if (process.platform !== "linux") return;
  const pids = worlds
    .flatMap((world) => world.processes())
    .filter(({ args }) => args.at(-1) === "mcp")
    .map(({ pid }) => pid);
  const sizes = execFileSync("ps", ["-o", "rss=", "-p", pids.join()], { encoding: "utf8" });
  const megabytes = sizes
    .trim()
    .split(/\s+/)
    .map((size) => Math.round(Number(size) / 1024));
  console.log(
    `\nServer memory: median ${median(megabytes)} MB, most ${Math.max(...megabytes)} MB.`,
  );
}

async function emptyHookWorld() {
  const world = await createWorld({ user: "gateway", install: false });
  const groups = [{ hooks: [{ type: "command", command: `"${process.execPath}" -e 0` }] }];
  const file = { hooks: { UserPromptSubmit: groups, PreToolUse: groups } };
  writeFileSync(join(world.codexHome, "hooks.json"), JSON.stringify(file));
  await world.trustHooks(() => true);
  return world;
}
