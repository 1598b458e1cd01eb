import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openContext } from "../../src/turn/context.ts";
import { readThreadSpend } from "../../src/turn/spend.ts";
import { readGauges } from "../../src/usage/read-gauges.ts";
import { callTool, meters, say } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

test("cost, size and quota follow a real thread through a child, a revert and a fork", async () => {
  const world = await createWorld({ install: false, user: "chatgpt" });
  process.env.CODEX_HOME = world.codexHome;
  const replies = [];
  let usedPercent = 40;
  const week = { windowMinutes: 10_080, resetsAt: 1_900_000_000 };
  world.script.root = () => ({
    items: [replies.shift() ?? say("done")],
    headers: meters({ primary: { ...week, usedPercent: ++usedPercent } }),
  });
  const app = await world.connect();
  const thread = await app.start();
  const gaugesOf = ({ id }) => {
    const names = readdirSync(world.codexHome, { recursive: true });
    const name = names.filter((name) => /^sessions/.test(name) && name.includes(id)).sort();
    return readGauges(join(world.codexHome, name.at(-1)));
  };
  const cost = async () =>
    (await readThreadSpend(await openContext({ cwd: "/" }), thread.id, 0)).usd;

  await thread.turn("one");
  await expect
    .poll(() => gaugesOf(thread).quota?.windows)
    .toEqual([{ windowMinutes: 10_080, usedPercent: 41, resetsAt: 19e11 }]);
  const each = await cost();
  expect(each).toBeGreaterThan(0);
  const { id: beforeTurnId } = await thread.turn("two");
  await app.request("thread/revert", { threadId: thread.id, beforeTurnId });
  expect(gaugesOf(thread).history.tokens).toBe(1010);
  replies.push(callTool("spawn_agent", { task_name: "helper", message: "go" }));
  await thread.turn("three");
  await expect.poll(() => world.requests("child").length).toBe(1);
  await expect.poll(async () => Math.round((await cost()) / each)).toBe(5);
  expect(gaugesOf(await app.fork(thread.id))).toEqual(gaugesOf(thread));
  await app.close();
  const { totals } = JSON.parse(succeeded(await world.tokenx(["report", "--json"])).stdout);
  expect(await cost()).toBeCloseTo(totals.costUsd, 8);
});
