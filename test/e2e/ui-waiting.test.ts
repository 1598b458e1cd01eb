import { expect, test } from "vitest";
import { TWO_AGENTS } from "../support/agents.ts";
import { openUi, RACE, turnsOf } from "../support/launchers.ts";
import { hang } from "../support/model-server.ts";
import { until } from "../support/terminal.ts";
import { createWorld } from "../support/world.ts";

async function waitForClassifier(timeoutMs) {
  const world = await createWorld({ config: { "routing.smartClassifier.timeoutMs": timeoutMs } });
  world.script.isolated = hang;
  const ui = await openUi(world);
  await ui.type(TWO_AGENTS);
  await ui.shows(/esc to interrupt/);
  await until(() => world.requests("isolated").length > 0);
  expect(turnsOf(world)).toEqual([]);
  return { world, ui };
}

test("Esc ends the wait for the classifier, and the prompt stays in a history that can be edited", async () => {
  const { world, ui } = await waitForClassifier(120_000);
  world.script.root = hang;
  await ui.pressUntil("Escape", /interrupted/);
  await until(async () => !(await ui.processes()).some(({ args }) => args.includes("--ephemeral")));
  world.script.root = undefined;
  expect((await ui.turn(RACE)).text).toContain(TWO_AGENTS);
  await ui.pressUntil("Escape", /esc again/i);
  await ui.pressUntil("Escape", /(enter|↵) (to )?(edit|rewind)/i);
  await ui.pressUntil("Enter", async () => (await ui.draft()) === RACE);
  const edited = await ui.turn(" in queue.js");
  expect(edited.text.split(RACE)).toHaveLength(2);
  expect(edited.text).toContain(`${RACE} in queue.js`);
  expect(world.requests("isolated")).toHaveLength(1);
});

test("quitting while the classifier runs leaves no process", async () => {
  const { world, ui } = await waitForClassifier(120_000);
  await ui.quit();
  await expect
    .poll(() => world.processes().filter(({ args }) => /codex|node/.test(args[0])))
    .toEqual([]);
});

test("text typed while the classifier runs reaches the turn, and the prompt shows once", async () => {
  const { world, ui } = await waitForClassifier(3_000);
  await ui.type("Leave the lockfile alone");
  await until(() => turnsOf(world).at(-1)?.text.includes("Leave the lockfile alone"));
  await ui.idle();
  expect(turnsOf(world)[0].text).toContain(TWO_AGENTS);
  expect((await ui.screen()).split(`› ${TWO_AGENTS}`)).toHaveLength(2);
});

test("Esc still stops a turn that had to wait for the classifier", async () => {
  const { world, ui } = await waitForClassifier(3_000);
  world.script.root = hang;
  await until(() => turnsOf(world)[0]);
  await ui.pressUntil("Escape", /interrupted/);
  await ui.idle();
});
