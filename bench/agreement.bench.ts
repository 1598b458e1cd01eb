import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scriptWithCompaction } from "../test/support/context.ts";
import { createQuietWorld, RACE, TYPO } from "../test/support/launchers.ts";
import { until } from "../test/support/terminal.ts";
import { TOKENX } from "../test/support/world.ts";
import { printTable } from "./measure.ts";
import { createBiller } from "./savings/biller.ts";
import { costOf, TOKENX as POLICY, readThreads, THREADS_FILE } from "./savings/threads.ts";

const EVERY = 10;
const MOST_POINTS_APART = 2;
const PROMPTS = {
  economy: TYPO,
  standard: "Add a CSV export to the orders page, with tests",
  deep: RACE,
};

/** Plays a sample of the real threads through real Codex and `tokenx app-server`. */
export default async function agreement(): Promise<void> {
  const sample = readThreads()?.heldOut.filter((_, index) => index % EVERY === 0);
  if (!sample) return console.log(`Skipped: there is no ${THREADS_FILE}.`);
  const world = await createQuietWorld({ toml: 'model_reasoning_effort = "medium"' });
  const file = join(world.root, "clock");
  const clock = {
    now: 0,
    advance(ms) {
      clock.now += ms;
      writeFileSync(`${file}.next`, String(clock.now));
      renameSync(`${file}.next`, file);
    },
  };
  clock.advance(0);
  world.env.TOKENX_BENCH_CLOCK = file;
  const preload = join(import.meta.dirname, "savings/clock.cjs");
  const sums = { asRun: 0, replayed: 0, billed: 0, compactions: 0, requests: 0 };
  for (const thread of sample) {
    const editor = await world.connect([
      process.execPath,
      "--require",
      preload,
      TOKENX,
      "app-server",
    ]);
    const biller = await play(world, editor, thread, clock);
    await editor.close();
    sums.asRun += thread.usd;
    // A recorded poll has no command behind it here, so neither side waits for free.
    sums.replayed += costOf(thread, { ...POLICY, waitsFree: false });
    sums.billed += biller.usd;
    sums.compactions += biller.compactions;
    sums.requests += world.server.requests.splice(0).length;
    world.server.received.length = 0;
  }
  const [replayed, billed] = [sums.replayed, sums.billed].map(
    (usd) => 100 * (1 - usd / sums.asRun),
  );
  printTable([
    [
      "Threads",
      "Requests",
      "Compactions",
      "As run, $",
      "Saved in the replay, %",
      "Saved as billed, %",
    ],
    [sample.length, sums.requests, sums.compactions, sums.asRun, replayed, billed],
  ]);
  if (Math.abs(replayed - billed) > MOST_POINTS_APART) throw new Error("The two disagree.");
}

async function play(world, editor, thread, clock) {
  const biller = createBiller(thread, clock);
  scriptWithCompaction(world, biller.answer, biller.answer);
  const { id: threadId, turn } = await editor.start();
  const count = (name) => editor.events.filter(({ method }) => method === name).length;
  for (const { route, requests } of thread.turns) {
    clock.advance(requests[0].gapMs);
    biller.pending = [...requests];
    await turn(PROMPTS[route]);
    // This waits until the relay has weighed a compaction, and then for that to end.
    await editor.request("thread/queue/start", { threadId }).catch(() => {});
    await until(() => count("turn/started") === count("turn/completed"));
  }
  return biller;
}
