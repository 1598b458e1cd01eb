import { expect, test } from "vitest";
import { TWO_AGENTS } from "../support/agents.ts";
import { openUi, pairsOf, RACE, SOL_DEEP, turnsOf } from "../support/launchers.ts";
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

test("the UI spins while the classifier runs, and Esc ends the call with no turn started", async () => {
  const { world, ui } = await waitForClassifier(120_000);
  await ui.press("Escape");
  await ui.shows(/interrupted/);
  await until(async () => !(await ui.processes()).some(({ args }) => args.includes("--ephemeral")));
  expect((await ui.turn(RACE)).text).not.toContain(TWO_AGENTS);
  expect(pairsOf(world)).toEqual([SOL_DEEP]);
  expect(await ui.quit()).toBe(0);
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
  await ui.press("Escape");
  await ui.shows(/interrupted/);
  await ui.idle();
});
