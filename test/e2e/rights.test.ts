import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  advertised,
  assignFiles,
  classifierPlans,
  ONE_AGENT,
  outputsOf,
  REACT_FIELDS,
  spawnPlanned,
  TWO_AGENTS,
  waitForAgents,
} from "../support/agents.ts";
import { mcp, patch, runCode, shell, steps } from "../support/model-server.ts";
import { createWorld } from "../support/world.ts";

async function planned(units, threadOptions = {}) {
  const world = await createWorld();
  world.write("src/mine.txt", "old\n");
  world.write("src/theirs.txt", "old\n");
  world.script.isolated = classifierPlans(units);
  const client = await world.connect();
  return { world, client, thread: await client.start(threadOptions) };
}

const edit = (path, move = "") =>
  `*** Update File: ${path}\n${move && `*** Move to: ${move}\n`}@@\n-old\n+new`;
const heredoc = (body) => `apply_patch <<'EOF'\n*** Begin Patch\n${body}\n*** End Patch\nEOF`;
const denied = (outputs) => outputs.map((output) => output.includes("TokenX denied"));

test.each([{}, { ephemeral: true }])(
  "a reader can read, but cannot change a file by patch or by shell: %j",
  async (options) => {
    const { world, thread } = await planned(["repo_reader"], options);
    world.script.root = steps(spawnPlanned(0), waitForAgents(), shell("echo root > src/root.txt"));
    world.script.child = steps(
      shell("grep -rn old src | head -n 1"),
      patch(edit("src/mine.txt")),
      shell(heredoc(edit("src/mine.txt"))),
      shell("echo new > src/mine.txt"),
      shell("sed -i s/old/new/ src/mine.txt"),
      shell("cat $(rm src/mine.txt)"),
    );
    await thread.turn(ONE_AGENT);
    expect(world.requests("child")[0].text).toContain("Role: repo_reader.");
    expect(outputsOf(world, "child")[0]).toContain(":1:old");
    expect(denied(outputsOf(world, "child"))).toEqual([false, true, true, true, true, true]);
    expect(world.read("src/mine.txt")).toBe("old\n");
    expect(world.read("src/root.txt")).toBe("root\n");
  },
);

test("a writer patches only its files, whatever the move, link, folder or shell", async () => {
  const { world, thread } = await planned(["implementer/REACT"]);
  world.write("docs/src/mine.txt", "old\n");
  world.write("out/keep.txt", "");
  symlinkSync("../src/theirs.txt", join(world.cwd, "out/link.txt"));
  const inDocs = { cmd: heredoc(edit("src/mine.txt")), workdir: join(world.cwd, "docs") };
  world.script.root = steps(
    spawnPlanned(0),
    assignFiles(0, ["src/mine.txt", "out"]),
    spawnPlanned(0),
    waitForAgents(),
  );
  world.script.child = steps(
    patch(edit("src/theirs.txt")),
    patch(edit("src/mine.txt", "src/moved.txt")),
    patch(edit("out/../src/theirs.txt")),
    patch(edit("out/link.txt")),
    shell(`cd src && ${heredoc(edit("theirs.txt"))}`),
    runCode(`text(await tools.exec_command(${JSON.stringify(inDocs)}))`),
    shell(`cd src && ${heredoc(edit("mine.txt"))}`),
    patch("*** Add File: out/new/file.txt\n+new"),
  );
  await thread.turn(ONE_AGENT);
  expect(outputsOf(world, "root")[0]).toContain("mcp__tokenx__assignment");
  expect(world.requests("child")[0].pair).toBe("gpt-6.2-sol/low");
  expect(denied(outputsOf(world, "child"))).toEqual([
    true,
    true,
    true,
    true,
    true,
    true,
    false,
    false,
  ]);
  expect(
    ["src/theirs.txt", "docs/src/mine.txt", "src/mine.txt", "out/new/file.txt"].map(world.read),
  ).toEqual(["old\n", "old\n", "new\n", "new\n"]);
});

test("a writer that runs on into the next turn keeps its files and gains none", async () => {
  const { world, thread } = await planned(["file_editor/REACT"]);
  let release = () => {};
  const nextTurn = new Promise((resolve) => {
    release = resolve;
  });
  world.script.child = steps(
    () => nextTurn.then(() => patch(edit("src/theirs.txt"))),
    patch(edit("src/mine.txt")),
  );
  world.script.root = steps(assignFiles(0, ["src/mine.txt"]), spawnPlanned(0));
  await thread.turn(ONE_AGENT);
  world.script.root = steps(() => {
    release();
    return waitForAgents();
  });
  await thread.turn("Fix the typo in the README.");
  expect(denied(outputsOf(world, "child"))).toEqual([true, false]);
  expect(["src/theirs.txt", "src/mine.txt"].map(world.read)).toEqual(["old\n", "new\n"]);
});

test("the assignment tool only narrows, keeps siblings apart, and serves the root alone", async () => {
  const { world, thread } = await planned(["file_editor/REACT", "file_editor/REACT"]);
  const bare = (more) => (request) =>
    mcp("assignment", {
      task_name: advertised(request)[1],
      role: "file_editor",
      task: "Edit.",
      allowed_files: ["a"],
      ...more,
    });
  world.script.child = steps(() => assignFiles(1, ["b"])(world.requests("root")[0]));
  world.script.root = steps(
    assignFiles(0, ["src/"]),
    assignFiles(1, ["src/theirs.txt"]),
    assignFiles(0, ["src/mine.txt"]),
    assignFiles(0, ["src/mine.txt", "README.md"]),
    assignFiles(1, ["src/theirs.txt"]),
    assignFiles(1, ["../outside.txt"]),
    bare({}),
    bare({ ...REACT_FIELDS, role: "implementer" }),
    bare({ ...REACT_FIELDS, task_name: "tx_old_1_file_editor" }),
    spawnPlanned(0),
    waitForAgents(),
  );
  await thread.turn(TWO_AGENTS);
  const expected = [
    "Task: Edit.",
    "overlaps",
    "Task: Edit.",
    "only narrow",
    "Task: Edit.",
    "outside the project",
    "REACT needs",
    "planned as a file_editor",
    "advertised in this turn",
  ];
  expect(outputsOf(world, "root").slice(0, 9)).toEqual(
    expected.map((text) => expect.stringContaining(text)),
  );
  expect(outputsOf(world, "child")[0]).toContain("root agent only");
  expect(world.stateBytes()).not.toContain(world.cwd);
});

test("a review is not decided, and keeps its shell", async () => {
  const { world, client, thread } = await planned([]);
  await thread.turn("Fix the typo in the README.");
  const explained = (await world.tokenx(["explain", "--session", thread.id])).stdout;
  world.script.review = steps(shell("touch made-by-review"));
  const target = { type: "custom", instructions: `Audit the security. ${TWO_AGENTS}` };
  const { turn } = await client.request("review/start", { threadId: thread.id, target });
  await thread.finished(turn.id);
  expect(existsSync(join(world.cwd, "made-by-review"))).toBe(true);
  expect(world.requests("isolated")).toEqual([]);
  expect((await world.tokenx(["explain", "--session", thread.id])).stdout).toBe(explained);
});

test.each([
  ["Also check the docs. Use three subagents.", 1],
  ["No subagents after all.", 0],
])("steering with %j voids no name, adds none, and may restrict", async (text, children) => {
  const { world, client, thread } = await planned(["repo_reader", "repo_reader"]);
  const steer = async ({ headers }) => {
    const expectedTurnId = JSON.parse(headers["x-codex-turn-metadata"]).turn_id;
    await client.request("turn/steer", {
      threadId: thread.id,
      expectedTurnId,
      input: [{ type: "text", text }],
    });
    return shell("true");
  };
  world.script.root = steps(steer, spawnPlanned(0), () => (children ? waitForAgents() : undefined));
  await thread.turn(TWO_AGENTS);
  const last = world.requests("root").at(-1);
  expect(last.text).toContain(text);
  expect(last.names).toHaveLength(2);
  expect(world.requests("isolated")).toHaveLength(1);
  expect(world.requests("child")).toHaveLength(children);
});
