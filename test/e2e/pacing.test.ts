import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  connectRelay,
  createQuietWorld,
  pairsOf,
  RACE,
  SOL_DEEP,
  TYPO,
} from "../support/launchers.ts";
import { meters, say } from "../support/model-server.ts";
import { succeeded } from "../support/world.ts";

const [HIGH, MAX] = ["gpt-6.2-sol/high", "gpt-6.2-sol/max"];

function setWeek(world, usedPercent, secondsLeft = 86_400) {
  const resetsAt = Math.floor(Date.now() / 1000) + secondsLeft;
  const headers = meters({ primary: { usedPercent, windowMinutes: 10_080, resetsAt } });
  world.script.root = () => ({ items: [say("done")], headers });
}

test("at 96% of the week a twice-failed task runs on high, unless asked, until the reset", async () => {
  const world = await createQuietWorld();
  const editor = await connectRelay(world);
  const thread = await editor.start();
  await thread.turn(RACE);
  setWeek(world, 96);
  await thread.turn("That did not work");
  await thread.turn("Still failing");
  await thread.turn("Still failing. Use Sol/max");
  setWeek(world, 96, -1);
  await thread.turn("Still failing");
  await thread.turn("Still failing");
  expect(pairsOf(world)).toEqual([SOL_DEEP, SOL_DEEP, HIGH, MAX, HIGH, MAX]);
  expect(editor.notices().filter((text) => text.includes("96%"))).toEqual([
    expect.stringMatching(/^TokenX: gpt-6.2-sol\/high .*96% of your weekly limit is used[^\n]*$/),
  ]);
});

test("a reading reaches the account's other threads, and no other login, key or provider", async () => {
  const world = await createQuietWorld();
  const run = async (args = [], options = {}) => {
    succeeded(await world.tokenx(["exec", ...args, RACE], options));
    return pairsOf(world).at(-1);
  };
  setWeek(world, 96);
  succeeded(await world.codex(["exec", TYPO]));
  world.script.root = undefined;
  const hooked = await (await (await world.connect()).start()).turn(RACE);
  expect(hooked.notices.join()).toMatch(/suits gpt-6.2-sol\/high.*96% of your weekly/);
  expect(await run()).toBe(HIGH);
  const status = JSON.parse(succeeded(await world.tokenx(["status", "--json"])).stdout);
  expect(status.windows).toMatchObject([{ windowMinutes: 10_080, usedPercent: 96 }]);

  expect(await run([], { env: { CODEX_API_KEY: "test-key" } })).toBe(SOL_DEEP);
  const other = await world.addProvider("other");
  await run(["-c", "model_provider=other"]);
  expect(other.requests.at(-1).pair).toBe(SOL_DEEP);

  // A colleague in the same workspace has a quota of their own.
  const path = join(world.codexHome, "auth.json");
  const saved = readFileSync(path, "utf8");
  const [, claims] = JSON.parse(saved).tokens.id_token.split(".");
  const changed = Buffer.from(claims, "base64url").toString().replace("user-1", "user-2");
  writeFileSync(path, saved.replaceAll(claims, Buffer.from(changed).toString("base64url")));
  expect(await run()).toBe(SOL_DEEP);
  writeFileSync(path, saved);
  expect(await run()).toBe(HIGH);
  await world.configure({ "quota.pacing": false });
  expect(await run()).toBe(SOL_DEEP);
  expect(world.stateBytes()).not.toMatch(/account-1|user-1/);
});
