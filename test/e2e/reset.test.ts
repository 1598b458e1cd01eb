import { describe, expect, test } from "vitest";
import {
  connectRelay,
  createQuietWorld,
  pairsOf,
  RACE,
  SOL_DEEP,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { hang, say, shell } from "../support/model-server.ts";
import { goalStatus, inSeconds, sleepingClock, usageLimit } from "../support/quota.ts";
import { until } from "../support/terminal.ts";

const ARM = "continue after the reset";

/** Each thread runs one command, is refused until `liftsAt`, and then answers. */
function limitUntil(
  world,
  resetsAt,
  { liftsAt = resetsAt, then = () => say("finished"), ...form } = {},
) {
  const answered = [];
  world.script.root = (request) => {
    if (!request.text.includes("echo once")) return shell("echo once >> ran");
    if (Date.now() < liftsAt() * 1000) return usageLimit(resetsAt(), form);
    answered.push(request);
    return then(request);
  };
  return answered;
}

const endsOf = (editor, { id }) =>
  editor.events
    .filter(({ method, params }) => method === "turn/completed" && params.threadId === id)
    .map(({ params }) => params.turn.status);

describe("in the relay", () => {
  test("only an armed turn goes on after the reset, once, and a prompt or Esc cancels that", async () => {
    const world = await createQuietWorld();
    const wake = sleepingClock(world);
    const resetsAt = inSeconds(7200);
    let liftsAt = resetsAt;
    const answered = limitUntil(world, () => resetsAt, { liftsAt: () => liftsAt });
    const editor = await connectRelay(world);
    const waitOf = ({ id }) =>
      until(() => {
        const { method, params } = editor.events.findLast(
          ({ method, params }) =>
            /^turn\/(started|completed)/.test(method) && params.threadId === id,
        );
        return method === "turn/started" && params.turn.id;
      });
    const fail = async (...prompts) => {
      const thread = await editor.start();
      for (const prompt of prompts) await thread.turn(prompt);
      return thread;
    };
    const unarmed = await fail(RACE);
    await expect
      .poll(() => editor.notices().filter((text) => /usage limit/.test(text)))
      .toEqual([
        expect.stringMatching(
          /^TokenX: your usage limit resets [^\n]*\d\d:\d\d, in (1 h 59|2 h 0) min\..*"continue after the reset"/,
        ),
      ]);
    const armed = await fail(RACE, ARM);
    expect(pairsOf(world).at(-1)).toBe(SOL_DEEP);
    const [early, retyped, steered, escaped] = [
      await fail(`${RACE}. 重置后继续`),
      await fail(RACE, ARM),
      await fail(RACE, ARM),
      await fail(RACE, ARM),
    ];
    await waitOf(retyped);
    await retyped.turn(TYPO);
    const input = [{ type: "text", text: TYPO }];
    const expectedTurnId = await waitOf(steered);
    await editor.request("turn/steer", { threadId: steered.id, expectedTurnId, input });
    await steered.finished(expectedTurnId);
    expect(turnsOf(world).at(-1).text).toContain(TYPO);
    await editor.request("turn/interrupt", { threadId: escaped.id, turnId: await waitOf(escaped) });

    const waits = [await waitOf(armed), await waitOf(early)];
    liftsAt = 0;
    wake(7205);
    await Promise.all([armed.finished(waits[0]), early.finished(waits[1])]);
    await editor.close();
    expect(answered.map(({ threadId }) => threadId).sort()).toEqual([armed.id, early.id].sort());
    expect(answered.map(({ pair, text }) => [pair, text.split(RACE).length - 1])).toEqual(
      Array(2).fill([expect.stringMatching(/sol/), 1]),
    );
    expect([unarmed, armed, early, escaped].map((thread) => endsOf(editor, thread))).toEqual([
      ["failed"],
      ["failed", "failed", "completed"],
      ["failed", "completed"],
      ["failed", "failed", "interrupted"],
    ]);
    expect(world.read("ran")).toBe("once\n".repeat(6));
  });

  test("with quota.autoResume a goal goes on at the reset, also if the first try is refused", async () => {
    const world = await createQuietWorld({ config: { "quota.autoResume": true } });
    const wake = sleepingClock(world);
    let resetsAt = 0;
    let liftsAt = Infinity;
    const then = () => (answered.length > 1 ? hang() : say("more to do"));
    const answered = limitUntil(world, () => (resetsAt ||= inSeconds(2)), {
      liftsAt: () => liftsAt,
      then,
    });
    const editor = await connectRelay(world);
    const thread = await editor.start();
    await editor.request("thread/goal/set", { threadId: thread.id, objective: RACE });
    await until(() => editor.notices().some((text) => /tried again/.test(text)));
    expect(Date.now()).toBeGreaterThan(resetsAt * 1000);
    expect([turnsOf(world).length, await goalStatus(editor, thread)]).toEqual([3, "usageLimited"]);
    liftsAt = 0;
    wake(60);
    await until(() => answered.length === 2);
    expect(await goalStatus(editor, thread)).toBe("active");
    expect(endsOf(editor, thread)).toEqual(["failed", "completed"]);
    expect(editor.events.filter(({ method }) => method === "error")).toHaveLength(1);
    expect(world.read("ran")).toBe("once\n");
  });
});

test("tokenx exec gives the reset time, and waits for it only if armed, until a signal or another prompt comes", async () => {
  const world = await createQuietWorld();
  const wake = sleepingClock(world);
  const resetsAt = inSeconds(7200);
  let liftsAt = resetsAt;
  const answered = limitUntil(world, () => resetsAt, { liftsAt: () => liftsAt, metered: false });
  const unarmed = await world.tokenx(["exec", RACE]);
  expect(unarmed.code).toBe(1);
  expect(unarmed.stderr).toMatch(
    /^TokenX: your usage limit resets .*\d\d:\d\d, in .*quota.autoResume true`\.$/m,
  );

  await world.configure({ "quota.autoResume": true });
  const whenWaiting = (act) => ({
    onSpawn: (child) =>
      child.stderr.on("data", (text) => /by itself then/.test(text) && act(child)),
  });
  const cancelled = await world.tokenx(
    ["exec", "--json", RACE],
    whenWaiting((child) => child.kill("SIGINT")),
  );
  expect([cancelled.signal, answered]).toEqual(["SIGINT", []]);
  expect(cancelled.stdout).toContain('"turn.failed"');

  const overtaken = await world.tokenx(
    ["exec", RACE],
    whenWaiting(() => world.codex(["exec", "resume", turnsOf(world).at(-1).threadId, TYPO])),
  );
  expect([overtaken.code, overtaken.stderr]).toEqual([1, expect.stringMatching(/nothing goes on/)]);

  const resumed = await world.tokenx(
    ["exec", "--json", RACE],
    whenWaiting(() => {
      liftsAt = 0;
      wake(7300);
    }),
  );
  const types = resumed.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).type);
  expect([resumed.code, types.filter((type) => !type.startsWith("item"))]).toEqual([
    0,
    ["thread.started", "turn.started", "turn.completed"],
  ]);
  expect(answered.map(({ text }) => text.split(RACE).length - 1)).toEqual([1]);
  expect(world.read("ran")).toBe("once\n".repeat(4));
});

test("hooks alone say that they cannot wait for the reset", async () => {
  const world = await createQuietWorld();
  const { notices } = await (await (await world.connect()).start()).turn(`${RACE}, and ${ARM}`);
  expect(notices.join()).toMatch(/after the reset only under `tokenx codex`/);
});
