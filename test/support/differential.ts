import * as fs from "node:fs";
import { join, relative } from "node:path";
import { expect } from "vitest";
import { classifierPlans } from "./agents.ts";
import { createLivedInWorld } from "./lived-in.ts";
import { steps } from "./model-server.ts";
import { openTerminal, until } from "./terminal.ts";
import { CODEX, succeeded, TOKENX } from "./world.ts";

const PROGRAMS = { codex: [CODEX], tokenx: [process.execPath, TOKENX] };

/** Each runs a prompt through `codex` or `tokenx`, and gives the exit code and the answer. */
const FRONTS = {
  async exec(world, program, { prompt, args }) {
    const [command, ...rest] = PROGRAMS[program];
    const { code, stdout } = await world.run(command, [...rest, "exec", ...args, prompt]);
    return { code, answer: stdout.trim() };
  },

  async editor(world, program, { prompt, args }) {
    const client = await world.connect([...PROGRAMS[program], "app-server", ...args]);
    const thread = await client.start();
    await thread.turn(prompt);
    await client.close();
    const own = (name) =>
      client.events
        .filter(({ method, params }) => method === name && params.threadId === thread.id)
        .map(({ params }) => params);
    return {
      code: own("turn/completed").at(-1).turn.status === "completed" ? 0 : 1,
      answer:
        own("item/completed").findLast(({ item }) => item.type === "agentMessage")?.item.text ?? "",
    };
  },

  async review(world, program, { prompt, args }) {
    const [command, ...rest] = PROGRAMS[program];
    const start = program === "codex" ? rest : [...rest, "codex"];
    const { code, stdout } = await world.run(command, [...start, ...args, "review", prompt]);
    return { code, answer: stdout.trim() };
  },

  async ui(world, program, { prompt, args, commands = [] }) {
    const own = program === "codex" ? "--no-daemon" : "codex";
    const start = [...PROGRAMS[program], ...(args.includes(own) ? [] : [own])];
    const ui = await openTerminal(world, [...start, ...args, prompt]);
    const answered = () => new Set(turnsIn(world).map(({ threadId }) => threadId)).size;
    const isIdle = async () => /^(?!.*esc to interrupt).*Worked for/s.test(await ui.screen());
    const finished = (threads) =>
      until(async () => answered() === threads && world.isAnswered() && isIdle(), ui.screen);
    await finished(1);
    for (const [place, command] of commands.entries()) {
      await ui.type(command);
      const isOpen = async () =>
        /^(?!.*Where should)(?!.*Worked for)|forked from/is.test(await ui.screen());
      // Remote mode does not offer a worktree for the new thread.
      if (program === "codex")
        await ui.shows(/Where should/).then(() => ui.pressUntil("Enter", isOpen));
      await until(isOpen, ui.screen);
      await ui.type(prompt);
      await finished(place + 2);
    }
    const [, answer] = [...(await ui.screen()).matchAll(/^• (.*?) *$/gm)].at(-1);
    await ui.type("/quit");
    return { code: Number((await ui.shows(/\[exit (\d+)\]/))[1]), answer };
  },
};

/**
 * Runs a scenario for the lived-in user on plain Codex, installs TokenX, and runs it again under
 * hooks alone and under the launcher. Every outcome (see `play`) must equal plain Codex's.
 *
 * - `prompt` and `args` are what the user gives. `root` and `child` are the model's replies.
 * - `plain` is part of plain Codex's outcome, to prove that the scenario does what it means to.
 * - `denied` holds the fields that differ with TokenX, where one of its rules forbids something.
 * - `fronts` picks from "exec", "editor", "review" and "ui". In the UI, each of `commands` opens
 *   another thread, which gets the prompt too.
 * - `setUp` gets the world. `earlier` has the flags of a `codex exec` before each run, whose thread's
 *   id takes the place of "EARLIER" in `args`. `observe` adds to the outcome, and may tidy up.
 * - With `routed`, every turn under the launcher must run on that pair, and hooks alone are left out.
 * - `world` goes to `createWorld`, `config` is TokenX's, and `files` are added to the project.
 */
export async function expectSameAsPlain({
  fronts = ["exec", "editor"],
  world: options = {},
  config = {},
  files = {},
  plain,
  denied = {},
  setUp,
  routed,
  ...scenario
}) {
  const world = await createLivedInWorld(options);
  for (const [path, text] of Object.entries(files)) world.write(path, text);
  await setUp?.(world);
  const resetProject = snapshot(world.cwd, join(world.root, "project-before"));
  const outcomes = {};
  for (const front of fronts) {
    resetProject();
    outcomes[front] = await play(world, front, "codex", scenario);
    expect(outcomes[front], `plain Codex, ${front}`).toMatchObject({ code: 0, ...plain });
  }

  succeeded(await world.tokenx(["install"]));
  await world.configure(config);
  const resetState = snapshot(join(world.codexHome, "tokenx"), join(world.root, "state-before"));
  for (const front of fronts) {
    for (const program of routed ? ["tokenx"] : Object.keys(PROGRAMS)) {
      resetProject();
      resetState();
      const outcome = await play(world, front, program, scenario);
      expect.soft(outcome, `${program}, ${front}`).toEqual({ ...outcomes[front], ...denied });
      const pairs = new Set(turnsIn(world).map(({ pair }) => pair));
      if (routed) expect.soft([...pairs], front).toEqual([routed]);
    }
  }
}

async function play(world, front, program, scenario) {
  const { prompt, root = [], child = [], earlier, observe } = scenario;
  const earlierId = earlier && (await runEarlier(world, earlier));
  const args = (scenario.args ?? []).map((word) => (word === "EARLIER" ? earlierId : word));
  const providers = { default: world.server, work: world.work };
  for (const { requests, received } of Object.values(providers)) {
    requests.length = received.length = 0;
  }
  const playing = scriptOf(root, child);
  for (const { script } of [world, world.work]) Object.assign(script, playing.script);
  world.isAnswered = playing.isAnswered;
  const ending = await FRONTS[front](world, program, { ...scenario, args });

  const requests = Object.values(providers).flatMap((server) => server.requests);
  const lastOfEachThread = (kind) => {
    const own = requests.filter((request) => request.kind === kind && !isTitle(request));
    return [...new Map(own.map((request) => [request.threadId, request])).values()];
  };
  const inJson = JSON.stringify(prompt).slice(1, -1);
  const [parent, ...later] = lastOfEachThread(front === "review" ? "review" : "root");
  return {
    ...ending,
    files: filesIn(world.cwd),
    instructions: parent && marksIn(parent),
    results: parent && resultsOf(parent),
    permissions: parent && permissionsIn(parent),
    laterThreads: later.map((request) => ({
      instructions: marksIn(request),
      results: resultsOf(request),
      permissions: permissionsIn(request),
    })),
    children: lastOfEachThread("child").map((request) => ({
      instructions: marksIn(request),
      // A child without a role may follow its parent's route.
      pair: request.text.includes("MARK_ROLE") ? request.pair : undefined,
      hasHistory: request.text.includes(inJson),
      results: resultsOf(request),
    })),
    hookCalls: world.takeHookCalls().sort(),
    promptSentTo: Object.keys(providers).filter((id) =>
      providers[id].everything().includes(inJson),
    ),
    ...(await observe?.(world, parent)),
  };
}

async function runEarlier(world, flags) {
  for (const { script } of [world, world.work]) script.root = undefined;
  const { stdout } = succeeded(await world.codex(["exec", "--json", ...flags, "Say hello"]));
  world.takeHookCalls();
  return JSON.parse(stdout.split("\n")[0]).thread_id;
}

const turnsIn = ({ server, work }) =>
  [...server.requests, ...work.requests].filter(
    (request) => ["root", "review"].includes(request.kind) && !isTitle(request),
  );

/** What the model was last told of its sandbox and approvals. */
const permissionsIn = ({ text }) =>
  anyWorktree(text)
    .match(/<permissions instructions>.*?<\/permissions instructions>/g)
    ?.at(-1)
    .replace(/codex-arg0\w+/g, "");

const anyWorktree = (text) => text.replace(/(?<=worktrees\/)[\da-f]{4}\b/g, "XXXX");

function scriptOf(rootReplies, childReplies) {
  const [root, child] = [steps(...rootReplies), steps(...childReplies)];
  let isWaiting = false;
  let isAnswered = false;
  async function parent(request) {
    if (isTitle(request)) return;
    const reply = await root(request);
    isWaiting = reply?.name === "wait_agent";
    isAnswered = !reply?.call_id;
    return reply;
  }
  const script = {
    isolated: classifierPlans([]),
    root: parent,
    review: parent,
    // Codex sits out a whole wait for a child that has already finished.
    child: (request) =>
      until(() => isWaiting).then(
        () => child(request),
        () => {},
      ),
  };
  return { script, isAnswered: () => isAnswered };
}

const isTitle = ({ body }) => Boolean(body.text?.format);

const marksIn = ({ text }) => [...new Set(text.match(/(?<=MARK_)[A-Z_]+/g))].sort();

/** The tool results, without what differs from run to run. */
const resultsOf = ({ outputs }) =>
  outputs.map((output) =>
    anyWorktree(output).replace(
      /Wall time.*\n|"(chunk_id|wall_time_seconds|nickname)":[^,}]*,?/g,
      "",
    ),
  );

export const filesIn = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
      .filter((path) => !path.startsWith(".git/"))
      .map((path) => [path, fs.readFileSync(join(folder, path), "utf8")]),
  );

/** Copies a folder, and returns the function that puts it back. */
function snapshot(folder, copy) {
  const options = { recursive: true, verbatimSymlinks: true };
  fs.cpSync(folder, copy, options);
  return () => {
    fs.rmSync(folder, { recursive: true, maxRetries: 10 });
    fs.cpSync(copy, folder, options);
  };
}
