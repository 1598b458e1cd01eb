import { execFileSync } from "node:child_process";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { codexBinary } from "../src/codex/binary.ts";
import { createQuietWorld, RACE, TYPO } from "../test/support/launchers.ts";
import { say } from "../test/support/model-server.ts";
import { descendants, openTerminal, until } from "../test/support/terminal.ts";
import { CODEX, TOKENX } from "../test/support/world.ts";
import { median, printTable, race } from "./measure.ts";

type World = Awaited<ReturnType<typeof createQuietWorld>>;
type Row = [what: string, direct: number, relayed: number];

const EVENTS_A_TURN = 20_000;

export default async function relay(): Promise<void> {
  process.env.TOKENX_CODEX = CODEX;
  // No hooks, so that the difference is the launcher's alone; the binary, not npm's script.
  const world = await createQuietWorld({ user: "gateway", install: false });
  const commands = { direct: [codexBinary()], relayed: [process.execPath, TOKENX] };
  const rows = [
    await turnStart(world, commands, "short prompt", TYPO),
    await turnStart(
      world,
      commands,
      "100 KB prompt",
      `${RACE}\n${"at worker.js:12 retry\n".repeat(4_500)}`,
    ),
    await serverStart(world, commands),
    await uiStart(world, commands),
    await exec(world, commands),
  ];
  printTable([
    ["Median ms", "Codex", "Through TokenX", "Added", "Ratio"],
    ...rows.map(([what, direct, relayed]) => [
      what,
      direct,
      relayed,
      relayed - direct,
      relayed / direct,
    ]),
  ]);
  await memory(world, commands);
}

type Commands = Record<"direct" | "relayed", string[]>;

const connect = (world: World, command: string[]) => world.connect([...command, "app-server"]);

/** From sending `turn/start` to its reply. Both sides run the same pair. */
async function turnStart(
  world: World,
  commands: Commands,
  what: string,
  prompt: string,
): Promise<Row> {
  const editors = [await connect(world, commands.direct), await connect(world, commands.relayed)];
  const samples: number[][] = [[], []];
  for (let round = 0; round < 5; round++) {
    const threads = [await editors[0]?.start(), await editors[1]?.start()];
    for (let turn = 0; turn < 8; turn++) {
      for (const [side, thread] of threads.entries()) {
        const start = performance.now();
        const id = await thread?.begin(prompt, side === 0 ? pairFor(prompt) : {});
        samples[side]?.push(performance.now() - start);
        await thread?.finished(id);
        await sleep(30);
      }
    }
  }
  world.server.requests.length = 0;
  await Promise.all(editors.map((editor) => editor.close()));
  return [`turn/start, ${what}`, median(samples[0] ?? []), median(samples[1] ?? [])];
}

const pairFor = (prompt: string): object =>
  prompt === TYPO ? { model: "gpt-6-luna", effort: "medium" } : { effort: "xhigh" };

async function serverStart(world: World, commands: Commands): Promise<Row> {
  const start = (command: string[]) => async () => (await connect(world, command)).close();
  const times = await race(9, { direct: start(commands.direct), relayed: start(commands.relayed) });
  return ["app-server: start, handshake, stop", times.direct, times.relayed];
}

/** From the command to the first request of a prompt that is given as its argument. */
async function uiStart(world: World, commands: Commands): Promise<Row> {
  const lines = [
    [...commands.direct, "--no-daemon", RACE],
    [...commands.relayed, "codex", RACE],
  ];
  const samples: number[][] = [[], []];
  for (let round = 0; round < 7; round++) {
    for (const [side, line] of lines.entries()) {
      let arrived = 0;
      world.script.root = () => {
        arrived ||= performance.now();
      };
      const start = performance.now();
      const ui = await openTerminal(world, line);
      samples[side]?.push((await until(() => arrived)) - start);
      await ui.shows(/Worked for/);
      await ui.type("/quit");
      await ui.shows(/\[exit/);
    }
  }
  return ["UI: start to first request", median(samples[0] ?? []), median(samples[1] ?? [])];
}

async function exec(world: World, commands: Commands): Promise<Row> {
  const run =
    ([program, ...args]: string[]) =>
    () =>
      world.run(program, [...args, "exec", RACE]);
  const times = await race(9, { direct: run(commands.direct), relayed: run(commands.relayed) });
  return ["exec: one whole turn", times.direct, times.relayed];
}

async function memory(world: World, commands: Commands): Promise<void> {
  world.script.root = ({ response }: { response: ServerResponse }) => {
    const event = (type: string, fields: object): string =>
      `data: ${JSON.stringify({ type, ...fields })}\n\n`;
    const item = say("");
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(event("response.output_item.added", { item }));
    response.write(event("response.output_text.delta", { delta: "word " }).repeat(EVENTS_A_TURN));
    response.write(event("response.output_item.done", { item }));
    response.end(event("response.completed", { response: { id: "resp" } }));
  };
  const editor = await connect(world, commands.relayed);
  const thread = await editor.start();
  const relayPid = (await descendants(process.pid)).find(({ args }) => args.includes(TOKENX))?.pid;
  const rows: number[][] = [];
  for (let events = 0; events <= 10 * EVENTS_A_TURN; ) {
    const kilobytes = execFileSync("ps", ["-o", "rss=", "-p", String(relayPid)], {
      encoding: "utf8",
    });
    rows.push([events, Number(kilobytes) / 1024]);
    await thread.turn(TYPO);
    events += editor.events.splice(0).length;
  }
  printTable([["Events streamed", "Relay's resident MB"], ...rows]);
}
