import { expect, test } from "vitest";
import { connectRelay, createQuietWorld, RACE } from "../support/launchers.ts";

async function warnedOf(editor, params) {
  const thread = await editor.start(params);
  await thread.turn(RACE);
  const warning = editor.events.find(
    ({ params }) => params?.threadId === thread.id && /^Under-development/.test(params.message),
  );
  return warning?.params.message.match(/enabled: ([^.]*)/)[1].split(", ") ?? [];
}

test.each([
  ["a stable feature", "[features]\ngoals = true\ncode_mode = false", {}, []],
  ["an unstable feature", "[features]\ncode_mode = true", {}, ["code_mode"]],
  ["an editor's feature", "", { config: { "features.code_mode": true } }, ["code_mode"]],
])("with %s, Codex warns as it does without the relay", async (_, tables, params, names) => {
  const world = await createQuietWorld({ tables });
  expect(await warnedOf(await world.connect(), params)).toEqual(names);
  expect(await warnedOf(await connectRelay(world), params)).toEqual(
    names.length > 0 ? [...names, "step_model_switching"] : [],
  );
});
