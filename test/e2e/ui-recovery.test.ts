import { expect, test } from "vitest";
import { createQuietWorld, LUNA, openUi, pairsOf, TYPO, turnsOf } from "../support/launchers.ts";
import { hang, runCode, say, shell, steps } from "../support/model-server.ts";
import { refusal, refusing, USUAL, USUAL_TOML } from "../support/refusals.ts";
import { openTerminal, until } from "../support/terminal.ts";
import { TOKENX } from "../support/world.ts";

const REFUSED = refusal(400, { message: "This model is not supported." });
const forTurns = (script) => (request) => (request.body.text?.format ? undefined : script(request));

test("the UI shows a refused turn as one turn, which Esc can still stop", async () => {
  const world = await createQuietWorld({ toml: USUAL_TOML });
  world.script.root = forTurns(steps(REFUSED, hang));
  const ui = await openUi(world);
  await ui.type(TYPO);
  await until(() => turnsOf(world)[1]);
  await ui.shows(/goes on with gpt-6-astra\/medium.*esc to interrupt/s);
  await ui.press("Escape");
  await ui.shows(/interrupted/);
  expect(pairsOf(world)).toEqual([LUNA, USUAL]);
  const screen = await ui.screen();
  expect(screen).not.toContain("not supported");
  expect(screen.split(`› ${TYPO}`)).toHaveLength(2);
});

test("when the terminal hangs up the turn finishes, unasked approvals aside, and all exits", async () => {
  const world = await createQuietWorld();
  let release = () => {};
  const ask = { cmd: "touch denied", sandbox_permissions: "require_escalated", justification: "?" };
  world.script.root = forTurns(
    steps(
      () => new Promise((resolve) => (release = () => resolve(shell("echo kept > work")))),
      runCode(`text(await tools.exec_command(${JSON.stringify(ask)}))`),
    ),
  );
  const ui = await openUi(world);
  await ui.type(TYPO);
  await until(() => turnsOf(world)[0]);
  const server = world.processes().find(({ args }) => args[0].startsWith("tmux"));
  process.kill(server.pid);
  await until(() => !world.processes().some(({ args }) => args.includes("--remote")));
  release();
  await until(
    () => world.processes().length === 0,
    () => JSON.stringify(world.processes()),
  );
  expect([turnsOf(world).length, world.read("work")]).toEqual([3, "kept\n"]);
  expect(() => world.read("denied")).toThrow();
});

test("exec on a terminal shows the answer once, after a refusal too", async () => {
  const world = await createQuietWorld({ toml: USUAL_TOML });
  world.script.root = (request) => refusing("luna", REFUSED)(request) ?? say("The answer");
  const terminal = await openTerminal(world, [process.execPath, TOKENX, "exec", TYPO]);
  await terminal.shows(/\[exit 0\]/);
  expect((await terminal.screen()).split("The answer")).toHaveLength(2);
});
