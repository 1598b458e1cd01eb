import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import {
  appendFileSync,
  linkSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { createRpcClient } from "../src/codex/app-server/rpc.ts";
import { STATUS_LINE_STATE } from "../src/codex/status-line.ts";
import { threadIdInName, timeInId } from "../src/codex/transcript/files.ts";
import { splitLines } from "../src/system/lines.ts";
import { createWorld, succeeded, TOKENX } from "../test/support/world.ts";
import { median, printTable, race } from "./measure.ts";
import { recordTemplate, writeHistory } from "./report/history.ts";

// `STATUS_BENCH_MB=500` writes less, and links each file under as many names as 5 GB have.
const MEGABYTES = Number(process.env.STATUS_BENCH_MB ?? 5000);

export default async function status() {
  const template = await recordTemplate();
  const world = await createWorld({ user: "gateway", install: false });
  writeHistory(world.codexHome, template, MEGABYTES * 1e6);
  const sessions = join(world.codexHome, "sessions");
  const paths = readdirSync(sessions, { recursive: true })
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => join(sessions, name))
    .sort();
  const copies = Math.ceil(5000 / MEGABYTES);
  for (const path of paths) {
    const time = new Date(timeInId(threadIdInName(path)));
    utimesSync(path, time, time);
    for (let copy = 1; copy < copies; copy++)
      linkSync(path, path.replace(/jsonl$/, `${copy}.jsonl`));
  }
  // Codex would take minutes to index this history, so its index is written here.
  const index = new Database(join(world.codexHome, "state_5.sqlite"));
  index.exec(
    "CREATE TABLE threads (rollout_path, updated_at); CREATE INDEX i ON threads (updated_at)",
  );
  const insert = index.prepare("INSERT INTO threads VALUES (?, ?)");
  index.transaction(() => {
    for (const path of paths) insert.run(path, timeInId(threadIdInName(path)) / 1000);
  })();
  index.close();
  const sweepFile = join(world.codexHome, "tokenx/status.folders");
  const age = () => {
    const sweep = JSON.parse(readFileSync(sweepFile, "utf8"));
    writeFileSync(sweepFile, JSON.stringify({ ...sweep, at: sweep.at - 3_600_000 }));
  };
  const run = (flag, prepare) => async () => {
    prepare?.();
    const { stdout } = succeeded(await world.tokenx(["status", flag]));
    assert.match(stdout, flag === "--json" ? /"share"/ : /weekly 41%/);
  };
  const grow = () => appendFileSync(paths.at(-1), readingRow());
  grow();
  const times = await race(9, {
    "node -e 0": () => world.run(process.execPath, ["-e", "0"]),
    "first status": run("--json", () =>
      rmSync(join(world.codexHome, "tokenx"), { recursive: true, force: true }),
    ),
    "status, one file changed": run("--json", grow),
    "status --line": run("--line"),
    "status, an hour later": run("--json", () => [age(), grow()]),
  });
  printTable([
    [`${MEGABYTES * copies} MB, ${paths.length * copies} files`, "ms", "× node -e 0"],
    ...Object.entries(times).map(([job, ms]) => [job, ms, ms / times["node -e 0"]]),
  ]);
  const { read, ping } = await timeFooter(world, threadIdInName(basename(paths.at(-1))));
  console.log(
    `\nA read of the status line takes ${read.toFixed(2)} ms there and back, and a ping ${ping.toFixed(2)} ms.`,
  );
}

function readingRow() {
  const resets_at = Math.floor(Date.now() / 1000) + 600;
  const primary = { used_percent: 41, window_minutes: 10_080, resets_at };
  const payload = { type: "token_count", info: null, rate_limits: { primary } };
  return `${JSON.stringify({ timestamp: new Date().toISOString(), type: "event_msg", payload })}\n`;
}

async function timeFooter(world, id) {
  const server = spawn(process.execPath, [TOKENX, "mcp"], { env: world.env, cwd: world.cwd });
  world.onDispose(() => void server.kill());
  const client = createRpcClient((line) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...JSON.parse(line) })}\n`),
  );
  server.stdout.on(
    "data",
    splitLines((line) => client.receive(String(line))),
  );
  const clientInfo = { name: "bench", version: "1" };
  await client.request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo,
  });
  const thread = { id, agent: { state: "working" }, model: { id: "gpt-6.2-sol" } };
  const params = { uri: "ui://tokenx/footer", _meta: { [STATUS_LINE_STATE]: { thread } } };
  const [samples, pings] = [[], []];
  let text = "";
  while (samples.length < 100) {
    const start = performance.now();
    [{ text }] = (await client.request("resources/read", params)).contents;
    samples.push(performance.now() - start);
    await sleep(25);
    const sent = performance.now();
    await client.request("ping", {});
    pings.push(performance.now() - sent);
    await sleep(25);
  }
  assert.match(text, /\$\d/);
  return { read: median(samples), ping: median(pings) };
}
