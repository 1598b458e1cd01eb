import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { createQuietWorld, openUi, RACE, TYPO, turnsOf } from "../support/launchers.ts";
import { say, shell } from "../support/model-server.ts";
import { costing, inSeconds, sleepingClock, usageLimit } from "../support/quota.ts";
import { openTerminal, until } from "../support/terminal.ts";
import { CODEX } from "../support/world.ts";

const forTurns = (script) => (request) => (request.body.text?.format ? undefined : script(request));
const ARM = "continue after the reset";

test("in the UI a wait for the reset shows as work, which Esc or a prompt ends and the reset finishes", async () => {
  const world = await createQuietWorld();
  const wake = sleepingClock(world);
  const resetsAt = inSeconds(7200);
  world.script.root = forTurns(() => usageLimit(resetsAt));
  const ui = await openUi(world);
  const waits = (times) =>
    ui.shows(new RegExp(`(by itself then\\. Esc.*){${times}}esc to interrupt`, "s"));
  await ui.type(RACE);
  await ui.shows(/your usage limit resets.*continue after the reset/s);
  await ui.type(ARM);
  await waits(1);
  await ui.pressUntil("Escape", /interrupted/);
  await ui.type(ARM);
  await waits(2);
  await ui.type(TYPO);
  await until(() => turnsOf(world).at(-1).text.includes(TYPO));
  await ui.idle();
  await ui.type(ARM);
  await waits(3);
  world.script.root = forTurns(() => say("All finished"));
  wake(7205);
  await ui.shows(/is reset, so this turn goes on.*All finished/s);
  await ui.idle();
  expect(turnsOf(world)).toHaveLength(6);
  expect((await ui.screen()).split(`› ${TYPO}`)).toHaveLength(2);
});

test("in the UI a turn stops at its limit with one line, and continue goes on", async () => {
  const world = await createQuietWorld({ config: { "limits.turnUsd": 0.5 } });
  world.script.root = forTurns(() => costing(10, shell("sleep 0.1")));
  const ui = await openUi(world);
  await ui.type(RACE);
  await ui.shows(/told to wrap up.*reached limits.turnUsd.*interrupted/s);
  world.script.root = forTurns(() => say("All finished"));
  await ui.turn("continue");
  await ui.shows(/All finished/);
  expect((await ui.screen()).split("reached limits")).toHaveLength(2);
});

test("under plain codex a goal that reaches a limit is paused through the daemon", async () => {
  const world = await createQuietWorld({ config: { "limits.turnUsd": 0.3 } });
  const isRefused = ({ outputs }) => /limit is reached/.test(outputs.at(-1));
  world.script.root = forTurns((request) =>
    isRefused(request) ? say("Stopped here") : costing(10, shell("sleep 0.1")),
  );
  const daemon = await openTerminal(world, [CODEX, "app-server", "--listen", "unix://"]);
  await until(() => readdirSync(world.codexHome).includes("app-server-control"), daemon.screen);
  const ui = await openTerminal(world, [CODEX]);
  await ui.shows(/GPT-6.2-Sol/i);
  await ui.type(`/goal ${RACE}`);
  await ui.shows(/its goal is\s+paused.*Stopped here.*goal paused/is);
  expect(turnsOf(world).filter(isRefused)).toHaveLength(1);
});
