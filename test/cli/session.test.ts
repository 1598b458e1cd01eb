import { expect, test } from "vitest";
import { resolveSession } from "../../src/cli/session.ts";
import { openStore } from "../../src/store/store.ts";
import { recordTurn } from "../../src/store/turns.ts";
import { later, transcript } from "../report/transcripts.ts";
import { decideWith } from "../support/facts.ts";
import { createWorld, succeeded } from "../support/world.ts";

const FIRST = "01a2d6c0-646e-7b82-8637-69b7d0c5f190";
const SECOND = "01a2d6c0-6746-7f62-a2b4-ee6db5d6bb81";
const CHILD = "01a2d6c0-646f-7793-bc18-45b0cd1c5bff";

function saveThreads() {
  transcript(FIRST).turn("a").record([1]).save();
  later(FIRST).save(`sessions/rollout-${FIRST}_01a2d6c0-656a-71e3-8c06-a8ea8e9e7870.jsonl`);
  transcript(SECOND).save(`archived_sessions/rollout-${SECOND}.jsonl`);
  later(CHILD, { session_id: FIRST, source: { subagent: { thread_spawn: {} } } }).save();
}

test("a unique start or end of an id names its thread, and a whole id stands as it is", () => {
  saveThreads();
  recordTurn(openStore(), { sessionId: "90", turnId: "a" }, decideWith("hi").decision, false);
  const resolve = (session) => resolveSession({ session });
  expect(["d0c5f190", "D0C5F190", "01a2d6c0-646", "bb81"].map(resolve)).toEqual([
    FIRST,
    FIRST,
    FIRST,
    SECOND,
  ]);
  const whole = ["s1", "90", CHILD, "01a2d6c0-0000-7000-8000-000000000000"];
  expect(whole.map(resolve)).toEqual(whole);
  expect(() => resolve("01a2d6c0")).toThrow(`2 threads match "01a2d6c0": ${FIRST}, ${SECOND}.`);
});

test("every command takes the report's short id, and refuses one that names no thread", async () => {
  const world = await createWorld({ install: false });
  process.env.CODEX_HOME = world.codexHome;
  saveThreads();
  const run = (command, id) => world.tokenx([...command.split(" "), id]);
  const said = {
    "report --thread": "d0c5f190",
    "pin sol/high --session": `${FIRST} is pinned`,
    "explain --session": "Pinned to",
    "cleanup --session": `Removed the state of thread ${FIRST}`,
    "clear --session": `${FIRST} has no pin`,
  };
  for (const [command, text] of Object.entries(said)) {
    expect(succeeded(await run(command, "d0c5f190")).stdout).toContain(text);
    expect(await run(command, "d0c5f191")).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining('No thread has the id "d0c5f191"'),
    });
  }
});
