import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { id, LUNA, SOL, transcript } from "../report/transcripts.ts";
import { connectRelay, createQuietWorld, RACE, TYPO } from "../support/launchers.ts";
import { callTool, say, shell } from "../support/model-server.ts";
import { CODEX, createWorld, succeeded } from "../support/world.ts";

const report = async (world, args = [], env = {}) =>
  JSON.parse(succeeded(await world.tokenx(["report", "--json", ...args], { env })).stdout);

const transcripts = (world) =>
  readdirSync(world.codexHome, { recursive: true })
    .filter((path) => /sessions.*\.jsonl/.test(path))
    .map((path) => join(world.codexHome, path));

/** Bills each request differently, and returns the queue of the root's next replies. */
function billUniquely(world) {
  const queue = [];
  let serial = 0;
  for (const kind of ["root", "child", "review", "isolated"]) {
    world.script[kind] = () => {
      const n = ++serial;
      const usage = {
        input_tokens: 1009 * n,
        input_tokens_details: { cached_tokens: 101 * n, cache_write_tokens: 11 * n },
        output_tokens: 7 * n,
        output_tokens_details: { reasoning_tokens: n },
        total_tokens: 1016 * n,
      };
      return { items: [(kind === "root" && queue.shift()) || say("done")].flat(), usage };
    };
  }
  return queue;
}

function billed(requests) {
  const sum = (field) => requests.reduce((total, { usage }) => total + field(usage), 0);
  return {
    requests: requests.length,
    inputTokens: sum((usage) => usage.input_tokens),
    cachedInputTokens: sum((usage) => usage.input_tokens_details.cached_tokens),
    cacheWriteTokens: sum((usage) => usage.input_tokens_details.cache_write_tokens ?? 0),
    outputTokens: sum((usage) => usage.output_tokens),
  };
}

test.each([
  ["paginated", "chatgpt"],
  ["paginated", "gateway"],
  ["legacy", "gateway"],
])(
  "totals equal the bill with children, forks, a compaction, a review and a resume (%s history, %s)",
  async (historyMode, user) => {
    const world = await createWorld({ user, install: false, toml: `model = "${SOL}"` });
    const queue = billUniquely(world);
    const app = await world.connect();
    const completed = (count) =>
      vi.waitFor(
        () =>
          expect(
            app.events.filter(({ method }) => method === "turn/completed").length,
          ).toBeGreaterThanOrEqual(count),
        20_000,
      );
    const thread = await app.start({ historyMode });
    queue.push(shell("echo hi"));
    await thread.turn("one");
    queue.push([
      callTool("spawn_agent", {
        task_name: "tx_a1_1_repo_reader",
        message: "go",
        fork_turns: "none",
        model: LUNA,
      }),
      callTool("spawn_agent", { task_name: "with_history", message: "go" }),
    ]);
    await thread.turn("two");
    await completed(4);
    await app.request("thread/compact/start", { threadId: thread.id });
    await completed(5);
    await app.request("review/start", {
      threadId: thread.id,
      target: { type: "custom", instructions: "look" },
    });
    await completed(6);
    const fork = await app.fork(thread.id);
    await fork.turn("three");
    await app.request("thread/archive", { threadId: fork.id });
    await app.close();
    succeeded(await world.codex(["exec", "resume", thread.id, "four"]));

    const { totals, byThread, byRole, warnings } = await report(world);
    expect(totals).toMatchObject(billed(world.requests()));
    expect(warnings).toEqual([]);
    const forked = world.requests().filter(({ threadId }) => threadId === fork.id);
    expect(byThread).toMatchObject([
      { threadId: thread.id },
      { threadId: fork.id, ...billed(forked) },
    ]);
    expect(byThread[0].turns[1].agents.map(({ role }) => role).sort()).toEqual([
      "child",
      "repo_reader",
      "root",
    ]);
    expect(byRole.find(({ role }) => role === "review")).toMatchObject(
      billed(world.requests("review")),
    );

    // What OpenAI's own compaction cost is only in the records.
    if (user === "chatgpt") return;

    // Without their records, these are the transcripts of an older release.
    for (const path of transcripts(world)) {
      writeFileSync(
        path,
        readFileSync(path, "utf8").replace(/^.{0,70}"token_usage_record".*\n/gm, ""),
      );
    }
    expect(await report(world)).toMatchObject({ totals, byRole, warnings: [] });
  },
);

test("turns that were rolled back still count, also once Codex has compressed them", async () => {
  const world = await createWorld({ install: false });
  billUniquely(world);
  const app = await world.connect();
  const thread = await app.start();
  await thread.turn("one");
  const { id: beforeTurnId } = await thread.turn("two");
  await app.request("thread/revert", { threadId: thread.id, beforeTurnId });
  await thread.turn("three");
  await app.close();
  const expected = {
    byThread: [{ threadId: thread.id, ...billed(world.requests()) }],
    warnings: [],
  };
  expect(await report(world)).toMatchObject(expected);

  for (const path of transcripts(world)) utimesSync(path, new Date(2026, 0), new Date(2026, 0));
  await (
    await world.connect([CODEX, "app-server", "--enable", "local_thread_store_compression"])
  ).start();
  await vi.waitFor(
    () => expect(transcripts(world).map((path) => path.slice(-4))).toEqual([".zst", ".zst"]),
    20_000,
  );
  expect(await report(world)).toMatchObject(expected);
});

test("a thread on the Fast tier costs twice as much", async () => {
  const world = await createWorld({ install: false, toml: `model = "${SOL}"` });
  succeeded(await world.codex(["exec", "one"]));
  succeeded(await world.codex(["exec", "-c", "service_tier=fast", "two"]));
  expect(world.requests().map(({ body }) => body.service_tier)).toEqual([undefined, "priority"]);
  expect((await report(world)).byThread.map(({ costUsd }) => costUsd)).toEqual([0.0042, 0.0021]);
});

test("days and periods follow the user's time zone, through a change of the clocks", async () => {
  const world = await createWorld({ install: false });
  process.env.CODEX_HOME = world.codexHome;
  const thread = transcript(id(1)).turn("a");
  const times = ["03-14T18:14:59", "03-14T18:15:00", "03-15T03:59:59", "03-15T04:00:00"];
  for (const [index, time] of times.entries()) thread.at(`2027-${time}Z`).record([10 ** index]);
  thread.save();
  const days = async (TZ, ...args) =>
    (await report(world, args, { TZ })).byDay.map((row) => `${row.day} ${row.inputTokens}`);
  expect(await days("UTC")).toEqual(["2027-03-14 11", "2027-03-15 1100"]);
  expect(await days("Asia/Kathmandu")).toEqual(["2027-03-14 1", "2027-03-15 1110"]);
  expect(await days("America/New_York", "--until", "2027-03-14")).toEqual(["2027-03-14 111"]);
  expect(await days("America/New_York", "--since", "2027-03-15")).toEqual(["2027-03-15 1000"]);
  expect(await days("UTC", "--until", "2027-03-15", "--days", "1")).toEqual(["2027-03-15 1100"]);
});

test("a report on a home with no transcripts creates nothing, and --html writes its page", async () => {
  const world = await createWorld({ install: false });
  expect((await report(world, ["--html", "page.html"])).totals).toMatchObject({
    inputTokens: 0,
    costUsd: 0,
  });
  expect(world.read("page.html")).toContain("No Codex usage found");
  expect(existsSync(join(world.codexHome, "tokenx"))).toBe(false);
});

test("a bad option is an error that names it", async () => {
  const world = await createWorld({ install: false });
  for (const [args, message] of [
    ["--since 2027-02-30", "--since takes a date"],
    ["--since 2027-02-02 --until 2027-02-01", "is later than --until"],
    ["--since 5y", "such as 5h"],
    ["--project nowhere", 'no thread began in a folder named "nowhere"'],
    ["--days 0", "--days takes a whole number"],
    ["--html .", "it is a folder"],
    ["--baseline gpt-9", '"gpt-9" is not a model with a price'],
    ["--thread abc", 'No thread has the id "abc"'],
    ["--html no/page.html", "its folder does not exist"],
  ]) {
    const result = await world.tokenx(["report", ...args.split(" ")]);
    expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
  }
});

test.each(["paginated", "legacy"])(
  "--what-if routes past prompts with no install, no model call and no trace (%s history)",
  async (historyMode) => {
    const world = await createWorld({ install: false, toml: `model = "${SOL}"` });
    const app = await world.connect();
    const thread = await app.start({ historyMode });
    await thread.turn("Fix the typo in the zebra README");
    await thread.turn("Find the race condition in the zebra token refresh and fix it");
    await (await app.fork(thread.id)).turn("Fix the typo in the zebra changelog");
    await app.close();

    const { whatIf } = await report(world, ["--what-if", "--html", "page.html"]);
    expect(whatIf.byRoute).toMatchObject([
      { route: "economy", prompts: 2 },
      { route: "deep", prompts: 1 },
    ]);
    const { stdout } = succeeded(await world.tokenx(["report", "--what-if"]));
    for (const view of [stdout, world.read("page.html")]) {
      expect(view).toContain(`${SOL}/low → ${LUNA}/medium`);
      expect(view).toMatch(/Context.*Waiting.*Model.*Effort/s);
    }
    expect(world.read("page.html")).toContain("zebra");
    await report(world, ["--what-if", "--no-titles", "--html", "page.html"]);
    expect(world.read("page.html")).not.toMatch(/zebra|project/);
    expect(world.requests()).toHaveLength(3);
    expect(existsSync(join(world.codexHome, "tokenx"))).toBe(false);
  },
);

test("with hooks installed, advice that was not taken, a denial and the classifier all show", async () => {
  const world = await createWorld({
    toml: `model = "${SOL}"`,
    config: { "dispatch.unplanned": "deny" },
  });
  const queue = billUniquely(world);
  const thread = await (await world.connect()).start();
  queue.push(callTool("spawn_agent", { task_name: "unplanned", message: "go" }));
  await thread.turn("Fix the typo in the README");
  await thread.turn("Use 2 agents to add pagination to the orders and users endpoints");

  const { totals, overhead, routing, byThread } = await report(world);
  expect(totals).toMatchObject(billed(world.requests()));
  expect(overhead).toMatchObject({
    requests: 1,
    inputTokens: billed(world.requests("isolated")).inputTokens,
  });
  expect(routing).toMatchObject({ turns: 2, decidedTurns: 2, deniedSpawns: 1 });
  expect(byThread[0].turns).toMatchObject([
    {
      route: "economy",
      decided: { model: LUNA },
      ran: { model: SOL, effort: "low" },
      mismatch: true,
    },
    { agents: [{ role: "root" }, { role: "classifier" }] },
  ]);
});

test("a turn that a launcher routed to Luna shows a saving and no flag", async () => {
  const world = await createWorld({ toml: `model = "${SOL}"` });
  succeeded(await world.tokenx(["exec", "Fix the typo in the README"]));
  expect(await report(world)).toMatchObject({
    byModel: [{ model: LUNA }],
    byRoute: [{ route: "economy" }],
    routing: { decidedTurns: 1, mismatchedTurns: 0 },
    saving: { turns: 1, baseline: { model: SOL, effort: "low" } },
  });
  expect(succeeded(await world.tokenx(["report"])).stdout).toMatch(
    /Estimated saving so far: \$0\.00\d/,
  );
});

test("the saving is against the project's own pair, and a later change of settings leaves it as it was", async () => {
  const world = await createWorld({ toml: 'model = "gpt-6.3-astra"' });
  world.write(".codex/config.toml", `model = "${SOL}"\nmodel_reasoning_effort = "high"`);
  succeeded(await world.tokenx(["exec", "Fix the typo in the README"]));
  const editor = await connectRelay(world);
  await (await editor.start()).turn("Fix the typo in the README");
  await editor.close();
  world.write(".codex/config.toml", "");
  expect((await report(world)).saving).toMatchObject({
    turns: 2,
    byBaseline: [{ turns: 2 }],
    baseline: { model: SOL, effort: "high", source: "recorded" },
  });
});

test("a fork that names no model is routed, and plan mode and a resume keep the user's own baseline", async () => {
  const toml = 'model_reasoning_effort = "xhigh"\nreview_model = "gpt-6.1-terra"';
  const world = await createQuietWorld({ toml });
  const editor = await connectRelay(world);
  const thread = await editor.start();
  await thread.turn(TYPO);
  await (await editor.fork(thread.id)).turn(TYPO);
  expect(editor.notices().join()).not.toContain("staying on");
  const target = { type: "custom", instructions: "Review the README" };
  const review = await editor.request("review/start", { threadId: thread.id, target });
  await thread.finished(review.turn.id);
  const settings = { model: SOL, reasoning_effort: "medium", developer_instructions: null };
  await (await editor.start()).turn(RACE, { collaborationMode: { mode: "plan", settings } });
  await editor.close();
  const again = await connectRelay(world);
  await (await again.resume(thread.id)).turn(RACE);
  await again.close();
  const { byBaseline } = (await report(world)).saving;
  expect(
    byBaseline.map(({ model, effort, turns }) => `${model}/${effort} ${turns}`).sort(),
  ).toEqual(["gpt-6.1-terra/xhigh 1", `${SOL}/medium 1`, `${SOL}/xhigh 3`]);
});
