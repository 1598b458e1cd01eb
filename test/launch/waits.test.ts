import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { runWaits } from "../../src/launch/relay/waits.ts";
import { MAX_WAIT_MS } from "../../src/router/waiting.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** `counts` is Codex's count of open elicitations for each thread. */
function connect({
  waitsFree = true,
  read = new Promise(() => {}),
  running = [],
  phase = {},
} = {}) {
  const counts = { root: 0, child: 0 };
  const request = async (method, { threadId }) => {
    if (method === "thread/read") return read;
    if (method === "thread/backgroundTerminals/list") return { data: running };
    counts[threadId] += method.includes("increment") ? 1 : -1;
  };
  const threads = new Map([["root", { state: { waitsFree, phase, turn: { openCalls: [] } } }]]);
  const waits = runWaits({ channel: { request }, threads });
  const notify = (method, threadId = "root", item) =>
    waits.fromServer({ method, params: { threadId, item } });
  const of = (method) => (command, threadId, source) =>
    notify(method, threadId, { type: "commandExecution", id: command, command, source });
  const ask = (method) => waits.fromClient({ method, params: { threadId: "root" } });
  return { counts, notify, ask, start: of("item/started"), finish: of("item/completed") };
}

test.each(
  Object.entries({
    "its command's end": (c) => c.finish("make"),
    "its turn's end": (c) => c.notify("turn/completed"),
    "its thread's closing": (c) => c.notify("thread/closed"),
    "a request that ended before it began": (c) => c.notify("thread/tokenUsage/updated"),
    "typed text": (c) => c.ask("turn/steer"),
    "an editor's typed text": (c) => c.ask("turn/start"),
    Esc: (c) => c.ask("turn/interrupt"),
    "the time cap": () => vi.advanceTimersByTime(MAX_WAIT_MS - 30_000),
  }),
)("a wait is released once, by %s", (_, happen) => {
  const c = connect();
  c.start("make");
  expect(c.counts.root).toBe(1);
  happen(c);
  expect(c.counts.root).toBe(0);
  c.finish("make");
  c.notify("turn/completed");
  vi.advanceTimersByTime(1_000);
  expect([c.counts.root, vi.getTimerCount()]).toEqual([0, 0]);
});

test("commands side by side share one wait, and a child has its own", () => {
  const c = connect();
  c.start("make");
  c.start("npm test");
  c.start("make", "child");
  c.finish("make");
  c.finish("ls");
  expect(c.counts).toEqual({ root: 1, child: 1 });
  c.ask("turn/interrupt");
  expect(c.counts).toEqual({ root: 0, child: 1 });
});

test("no wait begins for a poll, the user's own command, unread text, or with the setting off", () => {
  const [c, off] = [connect(), connect({ waitsFree: false })];
  c.notify("item/commandExecution/terminalInteraction");
  c.start("make", "root", "userShell");
  c.ask("turn/steer");
  c.start("make");
  for (const thread of ["root", "child"]) off.start("make", thread);
  expect([c.counts, off.counts]).toEqual(Array(2).fill({ root: 0, child: 0 }));
  c.notify("thread/tokenUsage/updated");
  c.start("npm test");
  expect(c.counts.root).toBe(1);
});

test("a thread with no transcript is released, since its command may have a terminal", async () => {
  const c = connect({ read: { thread: {} } });
  c.start("make");
  await vi.advanceTimersByTimeAsync(1_000);
  expect(c.counts.root).toBe(0);
});

const POLL = 'tools.write_stdin({ session_id: 71, chars: "" })';
const pass = (ms = 1_000) => vi.advanceTimersByTimeAsync(ms);

/** A build has outlasted the cap, and the model's next call is this one. */
async function afterCap(input, first = 'tools.exec_command({ cmd: "make" })') {
  const folder = mkdtempSync(join(tmpdir(), "waits-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "rollout.jsonl");
  const call = (input) => {
    const payload = { type: "custom_tool_call", name: "exec", input };
    writeFileSync(path, `${JSON.stringify({ timestamp: "", type: "response_item", payload })}\n`);
  };
  const running = [
    { itemId: "npm run dev", processId: "7" },
    { itemId: "make", processId: "71" },
  ];
  const c = connect({ read: { thread: { path } }, running });
  call(first);
  c.start("make");
  await pass(MAX_WAIT_MS);
  expect(c.counts.root).toBe(0);
  c.notify("thread/tokenUsage/updated");
  await pass();
  call(input);
  await pass();
  return { ...c, running };
}

test.each(
  Object.entries({
    "its command's end, of which no event tells": (c) => c.running.pop(),
    "its turn's end": (c) => c.notify("turn/completed"),
    "typed text": (c) => c.ask("turn/steer"),
    Esc: (c) => c.ask("turn/interrupt"),
    "the time cap": () => pass(MAX_WAIT_MS - 31_000),
  }),
)("a poll after the cap waits again, until %s", async (_, happen) => {
  const c = await afterCap(POLL);
  expect(c.counts.root).toBe(1);
  await happen(c);
  await pass();
  expect([c.counts.root, vi.getTimerCount()]).toEqual([0, 0]);
});

test("a build that outlasts a second wait gets a third", async () => {
  const c = await afterCap(POLL);
  await pass(MAX_WAIT_MS);
  c.notify("thread/tokenUsage/updated");
  await pass();
  expect(c.counts.root).toBe(1);
});

test.each([
  ["another command", 'tools.exec_command({ cmd: "head -71 log" })'],
  ["a poll of a server", POLL.replace("71", "7")],
  ["a key for the build", POLL.replace('""', '"q"')],
  ["a poll of a build with a terminal", POLL, 'tools.exec_command({ cmd: "make", tty: true })'],
])("after the cap, %s does not wait", async (_, ...calls) => {
  expect((await afterCap(...calls)).counts.root).toBe(0);
});

test("text that is typed during a takeover keeps the next turn's first command from waiting", () => {
  const c = connect({ phase: { name: "restarting", ended: {} } });
  c.ask("turn/steer");
  c.notify("turn/completed");
  c.start("make");
  expect(c.counts.root).toBe(0);
});
