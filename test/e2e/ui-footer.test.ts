import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createQuietWorld, openUi, RACE, TYPO, turnsOf } from "../support/launchers.ts";
import { hang, meters, patch, say, shell, steps } from "../support/model-server.ts";

const FEATURE = "Add a CSV export to the orders page, with an API endpoint, paging and tests";

test("the status line shows the pair, context, cost and tightest window, also when narrow", async () => {
  const world = await createQuietWorld();
  const resetsAt = Math.floor(Date.now() / 1000) + 9000;
  world.script.root = () => ({
    items: [say("done")],
    usage: { input_tokens: 50_000, output_tokens: 0, total_tokens: 50_000 },
    headers: meters({
      primary: { usedPercent: 20, windowMinutes: 300, resetsAt },
      secondary: { usedPercent: 41, windowMinutes: 10_080, resetsAt },
    }),
  });
  const settings = () => readFileSync(join(world.codexHome, "config.toml"), "utf8");
  const ui = await openUi(world);
  await ui.turn(RACE);
  await ui.shows(/GPT-6.2-Sol xhigh · context \d+% · \$0.10 · weekly 41% used/);
  await ui.press(";", "resize-window", "-x", "40");
  await ui.shows(/GPT-6.2-Sol xhigh · context \d+%[^\n]*\n[^\n]*weekly 41% used/);
  expect(settings()).not.toMatch(/status_?line/);
});

test("the status line follows a step-up while the turn runs", async () => {
  const world = await createQuietWorld();
  const failing = () => shell("sh run-tests.sh");
  const edit = (name) => patch(`*** Add File: ${name}\n+new`);
  world.write("run-tests.sh", "sleep 0.5; echo 1 failed; exit 1");
  const script = steps(
    ...["a", "b", "c"].flatMap((name) => [failing(), edit(name)]),
    failing(),
    hang,
    hang,
  );
  world.script.root = (request) => (request.body.text?.format ? undefined : script(request));
  const ui = await openUi(world);
  await ui.type(FEATURE);
  const [, effort] = await ui.shows(/stepping up\D+6.2-sol\/(\w+)/);
  expect(turnsOf(world)[0].effort).not.toBe(effort);
  await ui.shows(new RegExp(`GPT-6.2-Sol ${effort} · context`));
});

test("Codex's footer stays if the user set it, switched ours off, or has not installed TokenX", async () => {
  const world = await createQuietWorld();
  const path = join(world.codexHome, "config.toml");
  const before = readFileSync(path, "utf8");
  const expectOwnFooter = async (args = []) => {
    const ui = await openUi(world, args);
    await ui.shows(/GPT-6.2-Sol \w+ · \S+project/);
    const commands = (await ui.processes()).map(({ args }) => args).join();
    expect(commands).not.toContain("status_line_provider");
    await ui.quit();
  };
  writeFileSync(path, `${before}\n[tui]\nstatus_line = ["model-with-reasoning", "current-dir"]\n`);
  await expectOwnFooter();
  writeFileSync(path, before);
  await world.configure({ statusLine: false });
  await expectOwnFooter();
  await world.configure({ statusLine: true });
  await world.tokenx(["uninstall"]);
  await expectOwnFooter();
});

test("the user's own -c reaches Codex beside the status line's", async () => {
  const world = await createQuietWorld();
  await world.codex(["exec", TYPO]);
  const ui = await openUi(world, ["-c", 'model_verbosity="high"', "resume", "--last"]);
  await ui.shows(/ · context \d+%/);
  expect((await ui.turn(TYPO)).body.text.verbosity).toBe("high");
});
