import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Channel } from "../src/launch/relay/channel.ts";
import type { ThreadRunner } from "../src/launch/relay/session.ts";
import { advance } from "../src/launch/relay/thread/machine.ts";
import { newThreadState } from "../src/launch/relay/thread/opened.ts";
import { runWaits } from "../src/launch/relay/waits.ts";
import { EMPTY_HISTORY } from "../src/router/context/history.ts";
import { printTable } from "./measure.ts";

const ROUNDS = 2_000;
const LINES = [
  "rg -n 'parseOrder' src | head -40",
  "cd api && CI=1 timeout 300 npx vitest run test/orders.test.ts 2>&1 | tail -60",
  `cat > src/a.py <<'EOF'\n${"total += price * count\n".repeat(100)}EOF`,
];

/** One endless turn of searches, edits and failing tests, through all that the relay does with an event it has parsed. */
export default async function watching(): Promise<void> {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const opened = { thread: { id: "t", cwd: "/" }, model: "m", modelProvider: "p", cwd: "/" };
  const known = { inUi: true, catalog: [], flags: [], history: EMPTY_HISTORY };
  const spending = { level: "under", stopped: [] as string[] };
  const runner = {
    state: { ...newThreadState(opened, known), waitsFree: true, spending },
  } as ThreadRunner;
  const channel = { request: async () => ({}) } as unknown as Channel;
  const waits = runWaits({ channel, threads: new Map([["t", runner]]) });
  const times = new Map<string, { ms: number; count: number }>();
  const notify = (method: string, params: object): void => {
    const message = { method, params: { threadId: "t", ...params } };
    const start = performance.now();
    runner.state = advance(runner.state, { type: "notification", message, at: start }).thread;
    waits.fromServer(message);
    const { ms = 0, count = 0 } = times.get(method) ?? {};
    times.set(method, { ms: ms + performance.now() - start, count: count + 1 });
  };

  notify("turn/started", { turn: { id: "one" } });
  times.clear();
  const aggregatedOutput = `${"ok a test\n".repeat(400)}1 failed`;
  const last = { inputTokens: 9, cachedInputTokens: 0, outputTokens: 1, totalTokens: 10 };
  const rows: (string | number)[][] = [];
  for (let part = 1; part <= 5; part++) {
    for (let round = 0; round < ROUNDS; round++) {
      for (const line of LINES) {
        const command = `/bin/bash -lc "${line.replace(/orders|a(?=\.py)/, `f${part}_${round}`)}"`;
        const item = { type: "commandExecution", id: `${round}`, command, cwd: "/p" };
        notify("item/started", { item });
        notify("item/completed", { item: { ...item, exitCode: 0, aggregatedOutput } });
        notify("thread/tokenUsage/updated", { tokenUsage: { last } });
      }
    }
    await new Promise(setImmediate);
    collect();
    const means = [...times.values()].map(({ ms, count }) => (1000 * ms) / count);
    rows.push([
      String(part * ROUNDS * LINES.length * 3),
      ...means,
      process.memoryUsage().heapUsed / 2 ** 20,
    ]);
    times.clear();
  }
  printTable([
    ["Events", "Command starts, µs", "Command ends, µs", "Request ends, µs", "Heap MB"],
    ...rows,
  ]);
}
