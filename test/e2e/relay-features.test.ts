import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { splitLines, writeLine } from "../../src/system/lines.ts";
import { busyTurn, compactionsOf, scriptWithCompaction } from "../support/context.ts";
import { connectRelay, createQuietWorld, RACE } from "../support/launchers.ts";
import { steps } from "../support/model-server.ts";
import { until } from "../support/terminal.ts";
import { TOKENX } from "../support/world.ts";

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

test("a client that opts out of notifications gets none of them, and the relay still does", async () => {
  const world = await createQuietWorld();
  scriptWithCompaction(world, steps(...busyTurn()));
  const relay = spawn(process.execPath, [TOKENX, "app-server"], { env: world.env, cwd: world.cwd });
  world.onDispose(() => relay.exitCode ?? (relay.stdin.end() && once(relay, "close")));
  const seen = [];
  const send = (message) => writeLine(relay.stdin, JSON.stringify(message));
  relay.stdout.on(
    "data",
    splitLines((line) => seen.push(JSON.parse(line.toString()))),
  );
  const ask = async (method, params) => {
    send({ id: method, method, params });
    return (await until(() => seen.find(({ id }) => id === method))).result;
  };
  const unwanted = ["thread/tokenUsage/updated", "turn/started", "hook/started"];
  const capabilities = { experimentalApi: true, optOutNotificationMethods: unwanted };
  await ask("initialize", { clientInfo: { name: "editor", version: "1" }, capabilities });
  send({ method: "initialized" });
  const { thread } = await ask("thread/start", { cwd: world.cwd });
  await ask("turn/start", { threadId: thread.id, input: [{ type: "text", text: RACE }] });
  await until(() => compactionsOf(world).length === 1);
  const methods = seen.map(({ method }) => method);
  expect(methods).toContain("turn/completed");
  expect(methods.filter((method) => unwanted.includes(method))).toEqual([]);
});
