import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { spawnAs, waitForAgents } from "../support/agents.ts";
import { connectRelay, createQuietWorld, RACE } from "../support/launchers.ts";
import { callTool, runCode, steps } from "../support/model-server.ts";
import { until } from "../support/terminal.ts";

const run = (cmd, more) =>
  runCode(`text(await tools.exec_command(${JSON.stringify({ cmd, ...more })}))`);
const BRIEFLY = { yield_time_ms: 1_000 };

/** Runs a command, and polls it to its end. */
const polling =
  (cmd, more) =>
  ({ outputs }) => {
    if (outputs.length === 0) return run(cmd, more);
    const [, cell_id] = outputs.at(-1).match(/cell ID (\S+)/) ?? [];
    const [, session] = outputs.at(-1).match(/"session_id":(\d+)/) ?? [];
    if (cell_id) return { ...callTool("wait", { cell_id }), namespace: undefined };
    return (
      session && runCode(`text(await tools.write_stdin({ session_id: ${session}, chars: "" }))`)
    );
  };

async function createProject(options) {
  const world = await createQuietWorld(options);
  for (const name of ["build.sh", "dev.sh"]) world.write(name, 'sleep "$1"; echo BUILT');
  const of = ({ id }) => world.requests("root").filter(({ threadId }) => threadId === id);
  return { world, of, editor: await connectRelay(world) };
}

test("a build that outlasts Codex's own limits takes two requests, where plain Codex polls", async () => {
  const { world, editor, of } = await createProject();
  world.script.root = polling("sh build.sh 32");
  const threads = [await editor.start(), await (await world.connect()).start()];
  await Promise.all(threads.map((thread) => thread.turn(RACE)));
  const [relayed, plain] = threads.map(of);
  expect(relayed).toHaveLength(2);
  expect(plain.length).toBeGreaterThan(3);
  for (const requests of [relayed, plain])
    expect(requests.at(-1).outputs.at(-1)).toContain("BUILT");
});

test("a child waits for free too", async () => {
  const { world, editor } = await createProject({ config: { "dispatch.unplanned": "route" } });
  world.script.root = steps(spawnAs("builder", { fork_turns: "none" }), waitForAgents());
  world.script.child = polling("sh build.sh 4", BRIEFLY);
  await (await editor.start()).turn(RACE);
  await until(() => world.requests("child").at(-1)?.outputs.at(-1)?.includes("BUILT"));
  expect(world.requests("child")).toHaveLength(2);
});

test("a server, a watcher and a command with a terminal come back while they run", async () => {
  const { world, editor, of } = await createProject();
  world.script.root = steps(
    run("sh dev.sh 600", BRIEFLY),
    run("sh build.sh 600 --watch", BRIEFLY),
    run("sh build.sh 600", { ...BRIEFLY, tty: true }),
    run("sh build.sh 3", BRIEFLY),
  );
  const thread = await editor.start();
  await thread.turn(RACE);
  const results = of(thread)
    .at(-1)
    .outputs.map((output) => output.match(/session_id|BUILT/)[0]);
  expect(results).toEqual(["session_id", "session_id", "session_id", "BUILT"]);
});

test("typed text and Esc do not wait for a build, and leave nothing held", async () => {
  const { world, editor, of } = await createProject();
  const thread = await editor.start();
  const threadId = thread.id;
  const started = (part) => editor.waitFor(({ params }) => params?.item?.command?.includes(part));
  world.script.root = steps(run("sh build.sh 600"), run("sh build.sh 601"), run("echo FREE"));
  const turnId = await thread.begin(RACE);
  await started("600");
  const input = [{ type: "text", text: "Use the other target" }];
  await editor.request("turn/steer", { threadId, expectedTurnId: turnId, input });
  await started("601");
  expect(of(thread)[1].text).toContain("Use the other target");
  await editor.request("turn/interrupt", { threadId, turnId });
  await thread.finished(turnId);
  await thread.turn("continue");
  expect(of(thread).at(-1).outputs.at(-1)).toContain("FREE");
  await expect(editor.request("thread/decrement_elicitation", { threadId })).rejects.toThrow(
    "zero",
  );
});

test("after typed text the model's next poll waits again, and its other calls do not", async () => {
  const { world, editor, of } = await createProject();
  world.write("build.sh", "until [ -e over ]; do sleep 0.1; done; echo BUILT");
  const thread = await editor.start();
  const poll = polling("sh build.sh", BRIEFLY);
  world.script.root = (request) => {
    const { outputs } = request;
    if (outputs.length === 1) return run("sleep 1; echo ASIDE");
    return poll({ outputs: outputs.filter((output) => !output.includes("ASIDE")) });
  };
  const turnId = await thread.begin(RACE);
  await editor.waitFor(({ params }) => params?.item?.command?.includes("build.sh"));
  const input = [{ type: "text", text: "How is it going?" }];
  await editor.request("turn/steer", { threadId: thread.id, expectedTurnId: turnId, input });
  await until(() => /ASIDE.*session_id|session_id.*ASIDE/s.test(of(thread).at(-1).outputs.join()));
  // A poll that is not held returns after five seconds.
  await setTimeout(7_000);
  world.write("over", "");
  await thread.finished(turnId);
  const { outputs } = of(thread).at(-1);
  expect(outputs.join().match(/session_id|BUILT/g)).toEqual(["session_id", "BUILT"]);
});

test("the user's own cell time stands, and context.enabled switches waiting off", async () => {
  const tables = "[features.code_mode]\ndefault_exec_yield_time_ms = 1000";
  const { world, editor, of } = await createProject({ tables });
  world.script.root = polling("sh build.sh 3", BRIEFLY);
  const thread = await editor.start();
  await thread.turn(RACE);
  expect(of(thread).at(-1).outputs).toEqual([
    expect.stringContaining("cell ID"),
    expect.stringContaining("BUILT"),
  ]);

  await world.configure({ "context.enabled": false });
  const off = await editor.start();
  await off.turn(RACE);
  expect(of(off).at(-1).outputs.join()).toContain("session_id");
});
