import { expect, test } from "vitest";
import { busyTurn, compactionsOf, scriptWithCompaction } from "../support/context.ts";
import { createQuietWorld, openUi, RACE, turnsOf } from "../support/launchers.ts";
import { say, steps } from "../support/model-server.ts";
import { until } from "../support/terminal.ts";

test("the UI shows why it waits, and a prompt typed during the compaction follows it", async () => {
  const world = await createQuietWorld();
  let finish = () => {};
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const turn = steps(...busyTurn(), say("Ochre it is."));
  const script = (request) => (request.body.text?.format ? undefined : turn(request));
  scriptWithCompaction(world, script, () => finished.then(() => say("A summary.")));
  const ui = await openUi(world);
  await ui.type(RACE);
  await until(() => compactionsOf(world).length);
  await ui.shows(/compacting 110K tokens[\s\S]*esc to interrupt/i);
  await ui.type("go with 2");
  finish();
  await ui.shows(/Ochre it is/);
  expect(turnsOf(world).at(-1).text).toMatch(/(?=.*2\. Paint it ochre)(?=.*go with 2)/s);
});
