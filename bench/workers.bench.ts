import { createWorkersWorld, done } from "../test/support/deepseek.ts";
import { runCode, steps } from "../test/support/model-server.ts";
import { succeeded } from "../test/support/world.ts";
import { median, printTable, race } from "./measure.ts";

const ROUNDS = 15;
const SMALL = { agent: "flash", policy: "FAST", task: "List the callers of parse()." };
const LARGEST = { ...SMALL, task: "word ".repeat(3200), context: "a log line\n".repeat(2900) };

/** The server answers at once, so all of a job's time is added to the model's own. */
export default async function workers(): Promise<void> {
  const world = await createWorkersWorld({ user: "gateway" });
  world.deepseek.script = () => done();
  const work = (flags: string[], input: string) => async () =>
    succeeded(await world.work("flash", "FAST", flags, { input }));
  const times = await race(ROUNDS, {
    "codex exec, for scale": async () =>
      succeeded(
        await world.codex([
          "exec",
          "--ephemeral",
          "--disable",
          "hooks",
          "-c",
          "mcp_servers.tokenx.enabled=false",
          "Hi.",
        ]),
      ),
    "tokenx work": work([], SMALL.task),
    "tokenx work, largest job": work(["--context", LARGEST.context], LARGEST.task),
    "tokenx work --standalone": work(["--standalone"], SMALL.task),
  });

  const thread = await (await world.connect()).start();
  const delegate = async (...jobs: object[]): Promise<number> => {
    const samples = [];
    for (let round = 0; round < ROUNDS; round++) {
      world.script.root = steps(
        runCode(`const start = Date.now();
const results = await Promise.all(${JSON.stringify(jobs)}.map((job) => tools.mcp__tokenx__delegate(job)));
text(results.some((result) => result.isError) ? "failed" : Date.now() - start);`),
      );
      await thread.turn("Use economy. List the callers of parse().");
      samples.push(Number(world.requests("root").at(-1).outputs.at(-1).split("\n").at(-1)));
    }
    if (samples.some(Number.isNaN)) throw new Error("A job failed.");
    return median(samples);
  };
  const rows = Object.entries<number>({
    ...times,
    delegate: await delegate(SMALL),
    "delegate, four at once": await delegate(SMALL, SMALL, SMALL, SMALL),
    "delegate, largest job": await delegate(LARGEST),
  });
  const base = times["codex exec, for scale"];
  printTable([
    ["Job", "Added ms", "× codex exec"],
    ...rows.map(([name, ms]) => [name, ms, ms / base]),
  ]);

  const bytes = (requests) => requests[0].bytes;
  printTable([
    ["First request", "Bytes"],
    ["codex exec", bytes(world.requests("root"))],
    ["a Flash job", bytes(world.deepseek.requests)],
  ]);
}
