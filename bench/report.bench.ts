import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmSync, statfsSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../src/system/paths.ts";
import { id, transcript } from "../test/report/transcripts.ts";
import { createWorld, disposeWorlds, succeeded } from "../test/support/world.ts";
import { printTable, race } from "./measure.ts";
import { recordTemplate, writeHistory } from "./report/history.ts";

// `REPORT_BENCH_MB=50,500` picks other sizes.
const SIZES_MB = (process.env.REPORT_BENCH_MB ?? "50,5000").split(",").map(Number);
const MANY_FILES = 50_000;
const MAX_PEAK_MB = 150;
const CCUSAGE = [
  packagePath("node_modules/.peers/node_modules/.bin/ccusage"),
  "codex",
  "daily",
  "--json",
  "--offline",
];
const env = {
  NODE_OPTIONS: `--require ${JSON.stringify(packagePath("bench/report/peak-memory.cjs"))}`,
};

export default async function report() {
  const template = await recordTemplate();
  const rows = [["Transcripts", "Command", "ms", "× ccusage", "Peak MB"]];
  for (const megabytes of SIZES_MB) {
    const world = await createWorld({ user: "gateway", install: false });
    const { bavail, bsize } = statfsSync(world.root);
    assert(bavail * bsize > 2e6 * megabytes, `${2 * megabytes} MB of free disk space are needed.`);
    const billed = writeHistory(world.codexHome, template, megabytes * 1e6);
    const { times, peaks } = await measure(world, billed, megabytes > 1000 ? 3 : 7);
    const name = `${megabytes} MB, ${billed.files} files, ${billed.requests} requests`;
    for (const [job, ms] of Object.entries(times)) {
      const peak = job in peaks ? Math.round(peaks[job]) : "";
      rows.push([job === "ccusage" ? name : "", job, Math.round(ms), ms / times.ccusage, peak]);
    }
    await disposeWorlds();
  }
  printTable(rows);
  await manyFiles();
}

/** Memory grows with the number of transcripts, so the smallest ones are its worst case. */
async function manyFiles() {
  const world = await createWorld({ user: "gateway", install: false });
  const folder = join(world.codexHome, "sessions");
  mkdirSync(folder);
  for (let number = 0; number < MANY_FILES; number++) {
    const text = transcript(id(number)).turn(`turn-${number}`).record([1_000]).text();
    writeFileSync(join(folder, `rollout-2027-01-05T12-00-00-${id(number)}.jsonl`), text);
  }
  const { stdout, stderr } = succeeded(await world.tokenx(["report", "--json"], { env }));
  assert.equal(JSON.parse(stdout).totals.requests, MANY_FILES);
  const peak = Math.round(peakMegabytes(stderr));
  console.log(`A first report on ${MANY_FILES} tiny transcripts peaks at ${peak} MB.`);
  assert(peak < MAX_PEAK_MB, `The limit is ${MAX_PEAK_MB} MB.`);
}

const peakMegabytes = (stderr) => (Number(stderr) * 1024) / 1e6;

async function measure(world, billed, rounds) {
  const sessions = join(world.codexHome, "sessions");
  const latest = join(sessions, readdirSync(sessions, { recursive: true }).sort().at(-1));
  const peaks = {};
  const run = (job, prepare, ...flags) => [
    job,
    async () => {
      prepare?.();
      const { stdout, stderr } = succeeded(
        await world.tokenx(["report", "--json", ...flags], { env }),
      );
      peaks[job] = Math.max(peaks[job] ?? 0, peakMegabytes(stderr));
      const { totals } = JSON.parse(stdout);
      for (const key of ["inputTokens", "cachedInputTokens", "outputTokens", "requests"]) {
        assert.equal(totals[key], billed[key], key);
      }
    },
  ];
  const times = await race(rounds, {
    ccusage: async () => {
      const { totals } = JSON.parse(succeeded(await world.run(process.execPath, CCUSAGE)).stdout);
      assert.equal(
        totals.outputTokens,
        billed.outputTokens,
        "ccusage did not read the same history",
      );
    },
    ...Object.fromEntries([
      run("first report", () =>
        rmSync(join(world.codexHome, "tokenx"), { recursive: true, force: true }),
      ),
      run("repeat, one file changed", () => utimesSync(latest, new Date(), new Date())),
      run("--what-if", undefined, "--what-if"),
    ]),
  });
  return { times, peaks };
}
