import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnAs, waitForAgents } from "../support/agents.ts";
import { OPTIONS, scriptWithCompaction, sized } from "../support/context.ts";
import {
  connectRelay,
  createQuietWorld,
  LUNA,
  openUi,
  pairsOf,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { hang, patch, runCode, say, shell, steps } from "../support/model-server.ts";
import { until } from "../support/terminal.ts";

const [LOW, MEDIUM, HIGH, XHIGH] = ["low", "medium", "high", "xhigh"].map(
  (effort) => `gpt-6.2-sol/${effort}`,
);
const FEATURE = "Add a CSV export to the orders page, with an API endpoint, paging and tests";

let serial = 0;
const edit = (name = "a.js") => patch(`*** Add File: ${name}\n+${++serial}`);
const check = (word = "red") => shell(`sh run-tests.sh ${word}`);
const stuck = () => [check(), edit(), check()];

async function createProject(options) {
  const world = await createQuietWorld({ toml: 'model_reasoning_effort = "medium"', ...options });
  world.write(
    "run-tests.sh",
    'sleep 0.5; echo "RAN $1"; [ ! -e fixed ] || exit 0; echo 1 failed; exit 1',
  );
  return world;
}

/** The request that a takeover cancels never gets its reply, as no model answers within a millisecond. */
function takenOver(onLuna, onSol) {
  const [luna, sol] = [steps(...onLuna, hang), steps(...onSol)];
  return (request) =>
    request.body.text?.format ? undefined : (request.pair === LUNA ? luna : sol)(request);
}

const answeredPairs = (world) => turnsOf(world).flatMap(({ usage, pair }) => (usage ? pair : []));
const stepLines = (editor) => editor.notices().filter((line) => line.includes("stepping up"));
const ends = (editor, { id }) =>
  editor.events.filter(
    ({ method, params }) => method === "turn/completed" && params.threadId === id,
  );

test("in the UI a stuck Luna turn finishes on Sol as one turn, and the task stays there", async () => {
  const world = await createProject();
  world.script.root = takenOver(stuck(), [edit("fixed"), check(), say("All green.")]);
  const ui = await openUi(world);
  await ui.type(TYPO);
  await ui.shows(/All green\./);
  await ui.idle();
  const screen = await ui.screen();
  expect(screen.match(/stepping up.*/g)).toEqual([
    expect.stringContaining(`${MEDIUM}. A check failed again after an edit.`),
  ]);
  expect(screen).not.toMatch(/interrupted|under-development/i);
  expect(screen.match(/Worked for/g)).toHaveLength(1);
  expect(answeredPairs(world)).toEqual([LUNA, LUNA, LUNA, MEDIUM, MEDIUM, MEDIUM]);
  const first = turnsOf(world).find(({ pair }) => pair === MEDIUM);
  expect(first.outputs.map((output) => output.includes("RAN red"))).toEqual([true, false, true]);
  expect(first.text).toMatch(/turn_aborted.*Go on with the task/s);

  expect((await ui.turn("continue")).pair).toBe(MEDIUM);
  expect((await world.tokenx(["explain"])).stdout).toContain(
    `Earlier turns, the latest first:\n  economy on ${LUNA}, by the prompt's wording\n    Then on ${MEDIUM}. A check`,
  );
  const report = await world.tokenx(["report", "--json", "--thread", first.threadId]);
  expect(JSON.parse(report.stdout).byThread[0].turns).toMatchObject([
    {
      route: "standard",
      mismatch: false,
      agents: [{ model: "gpt-6-luna", requests: 3 }, { requests: 3 }],
    },
    { requests: 1 },
  ]);
});

test("a test that keeps failing takes the very next request one effort up, as far as the deep pair", async () => {
  const world = await createProject();
  const rounds = () => [
    shell("sed -i s/a/b/ a.js"),
    shell("cd . && sh run-tests.sh | tail -5"),
    edit(),
    check(),
  ];
  world.write("a.js", "a");
  world.script.root = steps(check(), ...rounds(), ...rounds(), ...rounds());
  const editor = await connectRelay(world);
  const thread = await editor.start();
  await thread.turn(FEATURE);
  expect(pairsOf(world)).toEqual([
    ...Array(5).fill(MEDIUM),
    ...Array(4).fill(HIGH),
    ...Array(5).fill(XHIGH),
  ]);
  const [before, after] = turnsOf(world).slice(4);
  expect(after.body.input.slice(0, before.body.input.length)).toEqual(before.body.input);
  expect(after.body.reasoning).toEqual(before.body.reasoning);
  expect([stepLines(editor).length, ends(editor, thread).length]).toEqual([2, 1]);
  expect(JSON.stringify(editor.events)).not.toMatch(/under-development/i);

  const report = await world.tokenx(["report", "--json", "--thread", thread.id]);
  expect(JSON.parse(report.stdout).byThread[0].turns).toMatchObject([
    {
      mismatch: false,
      agents: [
        { effort: "medium", requests: 5 },
        { effort: "high", requests: 4 },
        { effort: "xhigh", requests: 5 },
      ],
    },
  ]);
  await thread.turn("continue");
  expect(pairsOf(world).at(-1)).toBe(XHIGH);
});

test("where the user has switched Codex's feature off, the effort rises through a restart", async () => {
  const world = await createProject({ tables: "[features]\nstep_model_switching = false" });
  const medium = steps(...stuck(), edit(), check(), hang);
  world.script.root = (request) => (request.pair === MEDIUM ? medium(request) : say("Done."));
  const editor = await connectRelay(world);
  const thread = await editor.start();
  await thread.turn(FEATURE);
  expect(answeredPairs(world)).toEqual([...Array(5).fill(MEDIUM), HIGH]);
  expect(turnsOf(world).at(-1).outputs).toHaveLength(5);
  expect(ends(editor, thread)).toMatchObject([{ params: { turn: { status: "completed" } } }]);
});

test("a pair that the user chose is never stepped over, and neither is a switched-off rule", async () => {
  const world = await createProject();
  world.script.root = steps(
    ["a", "b", "c"].map((name) => edit(name)),
    edit("d"),
    shell("true"),
  );
  const editor = await connectRelay(world);
  await (await editor.start()).turn(`Use Luna for this. ${TYPO}`);
  await (await editor.start()).turn(`Keep using Luna/medium for this thread. ${TYPO}`);
  await (await editor.start({ model: "gpt-6-luna" })).turn(TYPO);
  await world.configure({ "routing.stepUp": false });
  await (await editor.start()).turn(TYPO);
  expect(pairsOf(world)).toEqual(Array(16).fill(LUNA));
});

test("routine work that stayed on Sol at low goes to the standard pair", async () => {
  const world = await createProject();
  const usage = { input_tokens: 40_000, output_tokens: 10, total_tokens: 40_010 };
  world.script.root = steps({ items: [say("Done.")], usage }, ...stuck());
  const thread = await (await connectRelay(world)).start();
  await thread.turn(FEATURE);
  await thread.turn(TYPO);
  expect(pairsOf(world)).toEqual([MEDIUM, LOW, LOW, LOW, MEDIUM]);
});

test("a takeover loses no typed text, and Esc then ends the one turn", async () => {
  const world = await createProject();
  const editor = await connectRelay(world);
  const thread = await editor.start();
  const threadId = thread.id;
  const input = [{ type: "text", text: "Mind the heading too" }];
  const steer = async () => {
    await editor.request("turn/steer", { threadId, expectedTurnId: await turnId, input });
    return check();
  };
  // Typed text makes the relay look for the step again, and a scripted turn must outlast that.
  const more = Array.from({ length: 10 }, () => shell("true"));
  world.script.root = takenOver([check(), edit(), steer, ...more], [hang]);
  const turnId = thread.begin(TYPO);
  const first = await until(() => turnsOf(world).find(({ pair }) => pair === MEDIUM));
  expect(first.text).toContain("Mind the heading too");
  await editor.request("turn/interrupt", { threadId, turnId: await turnId });
  await thread.finished(await turnId);
  expect(ends(editor, thread)).toMatchObject([{ params: { turn: { status: "interrupted" } } }]);
});

test("a child and a server run on through a takeover, and Sol gets the child's answer", async () => {
  const world = await createProject({ config: { "dispatch.unplanned": "route" } });
  const serve = runCode('text(await tools.exec_command({ cmd: "sleep 600", yield_time_ms: 250 }))');
  const isOnSol = () => pairsOf(world).includes(MEDIUM);
  world.script.child = () => until(isOnSol).then(() => say("CHILD ANSWER"));
  world.script.root = takenOver(
    [spawnAs("helper"), serve, ...stuck()],
    [waitForAgents(), shell("true")],
  );
  const editor = await connectRelay(world);
  await (await editor.start()).turn(TYPO);
  expect(turnsOf(world).at(-1)).toMatchObject({
    pair: MEDIUM,
    text: expect.stringContaining("CHILD ANSWER"),
  });
  expect(world.processes().map(({ args }) => args.join(" "))).toContain("sleep 600");
});

const approved = (name) =>
  `tools.exec_command(${JSON.stringify({ cmd: `touch ${name}`, sandbox_permissions: "require_escalated", justification: `May I ${name}` })})`;
const askFor = (name) => runCode(`text(await ${approved(name)})`);

test.each([
  ["a takeover", TYPO, LUNA, MEDIUM, [check(), edit()]],
  ["a raised effort", FEATURE, MEDIUM, HIGH, [...stuck(), edit()]],
])(
  "in the UI an approval that is open at %s stays open, and later ones take Enter and Esc",
  async (_, prompt, from, to, lead) => {
    const world = await createProject();
    const has = (name) => existsSync(join(world.cwd, name));
    world.write(
      "run-tests.sh",
      'sleep 0.5; while [ -e gate ]; do sleep 0.1; done; touch $1; echo "RAN $1"; exit 1',
    );
    const both = runCode(
      `text(await Promise.all([tools.exec_command({ cmd: "touch gate; sh run-tests.sh last" }), ${approved("one")}]))`,
    );
    const before = steps(...lead, both, hang);
    const after = steps(askFor("two"), askFor("three"));
    world.script.root = (request) =>
      request.body.text?.format ? undefined : (request.pair === from ? before : after)(request);
    const ui = await openUi(world, ["-s", "workspace-write", "-a", "on-request"]);
    await ui.type(prompt);
    await ui.shows(/May I one/);
    await until(() => has("gate"));
    rmSync(join(world.cwd, "gate"));
    await until(() => has("last") && !world.processes().some(({ args }) => /tests\.sh/.test(args)));
    await ui.pressUntil("Enter", () => has("one"));
    await ui.shows(/May I two/);
    await ui.pressUntil("Enter", () => has("two"));
    await ui.shows(/May I three/);
    await ui.pressUntil("Escape", /interrupted/);
    await ui.idle();
    expect(has("three")).toBe(false);
    expect(answeredPairs(world)).toEqual([...Array(lead.length + 1).fill(from), to, to]);
    expect(turnsOf(world).at(-1).outputs.at(-2)).toMatch(/RAN last.*"exit_code":0/s);
  },
);

test("in the UI a child's approval stays open through a takeover", async () => {
  const world = await createProject({ config: { "dispatch.unplanned": "route" } });
  const ui = await openUi(world, ["-s", "workspace-write", "-a", "on-request"]);
  world.script.child = steps(askFor("one"), say("CHILD ANSWER"));
  const asked = () => ui.shows(/May I one/).then(() => check());
  world.script.root = takenOver([spawnAs("helper"), asked, edit(), check()], [hang]);
  await ui.type(TYPO);
  await until(() => pairsOf(world).includes(MEDIUM), ui.screen);
  await ui.pressUntil("Enter", () => world.requests("child")[1]);
  expect(world.read("one")).toBe("");
});

test("a raised effort loses no typed text and leaves a child running, and Esc ends the turn", async () => {
  const world = await createProject({ config: { "dispatch.unplanned": "route" } });
  const editor = await connectRelay(world);
  const thread = await editor.start();
  const threadId = thread.id;
  const input = [{ type: "text", text: "Mind the heading too" }];
  const steer = () =>
    turnId
      .then((expectedTurnId) => editor.request("turn/steer", { threadId, expectedTurnId, input }))
      .then(() => check());
  world.script.child = () => until(() => pairsOf(world).includes(HIGH)).then(() => say("ANSWER"));
  const medium = steps(spawnAs("helper"), ...stuck(), edit(), steer);
  world.script.root = (request) =>
    request.pair === MEDIUM ? (medium(request) ?? shell("sleep 0.2")) : hang();
  const turnId = thread.begin(FEATURE);
  await until(() => world.requests("child")[0]?.usage);
  expect(turnsOf(world).at(-1)).toMatchObject({
    pair: HIGH,
    text: expect.stringContaining("Mind the heading"),
  });
  await editor.request("turn/interrupt", { threadId, turnId: await turnId });
  await thread.finished(await turnId);
  expect(ends(editor, thread)).toMatchObject([{ params: { turn: { status: "interrupted" } } }]);
});

test("a takeover at the backstop keeps /fast and the last answer, and a fork or a resume goes on from its end", async () => {
  const world = await createProject();
  const editor = await connectRelay(world);
  const thread = await editor.start();
  const threadId = thread.id;
  const onLuna = [say(OPTIONS), check(), edit(), sized(125_000, check())];
  scriptWithCompaction(world, takenOver(onLuna, [say("SOL'S ANSWER")]), ({ pair }) =>
    pair === LUNA ? hang() : say("A summary."),
  );
  await editor.request("thread/settings/update", { threadId, serviceTier: "priority" });
  await thread.turn(TYPO);
  const { id: lastTurnId } = await thread.turn("Fix the typo in docs.md");
  expect(turnsOf(world).at(-1)).toMatchObject({
    pair: MEDIUM,
    body: { service_tier: "priority" },
    text: expect.stringContaining("2. Paint it ochre"),
  });
  const fork = await editor.request("thread/fork", { threadId, lastTurnId });
  expect(JSON.stringify(fork.thread.turns)).toContain("SOL'S ANSWER");
  await editor.close();
  await (await (await connectRelay(world)).resume(threadId)).turn("continue");
  expect(pairsOf(world).at(-1)).toBe(MEDIUM);
});

test("a turn goes back to Luna if the provider refuses Sol, and the step is not tried again", async () => {
  const world = await createProject();
  const refusal = {
    status: 400,
    body: '{"error":{"message":"The model is not supported.","param":"model"}}',
  };
  const luna = steps(...stuck());
  const afterwards = steps(...stuck());
  world.script.root = (request) => {
    if (request.pair !== LUNA) return refusal;
    return request.text.includes("turn_aborted") ? afterwards(request) : (luna(request) ?? hang());
  };
  const editor = await connectRelay(world);
  const thread = await editor.start();
  await thread.turn(TYPO);
  expect(answeredPairs(world)).toEqual(Array(7).fill(LUNA));
  expect(stepLines(editor)).toHaveLength(1);
  expect(ends(editor, thread)).toMatchObject([{ params: { turn: { status: "completed" } } }]);
});

test("on Azure a goal steps up in its second turn, keeps the effort, and is reported as it ran", async () => {
  const world = await createProject({ user: "azure" });
  world.script.root = steps(
    say("A start."),
    ...stuck(),
    edit(),
    check(),
    say("More."),
    say("Yet more."),
    hang,
  );
  const editor = await connectRelay(world);
  const { id: threadId } = await editor.start();
  await editor.request("thread/goal/set", { threadId, objective: FEATURE });
  await until(() => turnsOf(world).length > 8);
  expect(answeredPairs(world)).toEqual([...Array(6).fill(MEDIUM), HIGH, HIGH]);
  const report = await world.tokenx(["report", "--json", "--thread", threadId]);
  expect(JSON.parse(report.stdout).byThread[0].turns[1]).toMatchObject({
    mismatch: false,
    agents: [
      { effort: "medium", requests: 5 },
      { effort: "high", requests: 1 },
    ],
  });
});
