import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { KNOWN_SLUGS } from "../src/domain/catalog.ts";
import { formatPair } from "../src/domain/pairs.ts";
import { createWorld, succeeded } from "../test/support/world.ts";
import { median, printTable } from "./measure.ts";
import {
  AS_RUN,
  costOf,
  LEVERS,
  MIN_OWNER_REQUESTS,
  readThreads,
  THREADS_FILE,
} from "./savings/threads.ts";
import { writeTranscripts } from "./savings/transcripts.ts";

const { astra, sol } = KNOWN_SLUGS;

const USERS = {
  "Codex's default": { model: astra, effort: "low" },
  "Sol / medium": { model: sol, effort: "medium" },
  "Sol / xhigh": { model: sol, effort: "xhigh" },
  "Sol / low": { model: sol, effort: "low" },
};

export default async function whoSaves(): Promise<void> {
  const halves = readThreads();
  if (!halves) return console.log(`Skipped: there is no ${THREADS_FILE}.`);
  console.log(
    "`tokenx report --what-if` on the real threads, as if each kind of user had run them.",
  );
  const rows = [];
  const results = {};
  for (const [name, pair] of Object.entries(USERS)) {
    const result = await measure(pair, pair.model === astra);
    const { all, owners, atOwnEffort } = result;
    const share = (usd) => percent(usd / all.actualUsd);
    const range = ({ lowUsd, highUsd }) => `${share(lowUsd)} to ${share(highUsd)}`;
    const { context, waiting, model, effort } = all.levers;
    results[name] = result;
    rows.push([
      name,
      formatPair(all.routes.standard),
      ...[context, waiting, model].map((lever) => share(lever.estimatedSavingUsd)),
      range(effort),
      `${share(all.estimatedSavingUsd)} (${range(all)})`,
      percent(median(owners.map((owner) => owner.estimatedSavingUsd / owner.actualUsd))),
      `${share(atOwnEffort.estimatedSavingUsd)} (${range(atOwnEffort)})`,
    ]);
  }
  const heads = ["Context", "Waiting", "Model", "Effort", "Saved", "Median owner"];
  printTable([["User", "Standard route", ...heads, "Deep at the standard effort"], ...rows]);

  const { all, sample } = results["Sol / medium"];
  crossCheck(all, [...halves.fitted, ...halves.heldOut]);
  console.log(`\nThe owner with the median saving, on Sol / medium:\n\n${sample}`);
}

/** Runs the real command before and after the real `tokenx install`. */
async function measure(pair, isDefault: boolean) {
  const toml = `model = "${pair.model}"\nmodel_reasoning_effort = "${pair.effort}"`;
  const world = await createWorld({ install: false, toml });
  const config = join(world.codexHome, "config.toml");
  if (isDefault) writeFileSync(config, readFileSync(config, "utf8").replace(toml, ""));
  const folder = join(world.root, "threads");
  const requests = writeTranscripts(folder, pair);
  const run = async (path: string, ...flags: string[]) => {
    const sessions = join(world.codexHome, "sessions");
    rmSync(sessions, { force: true });
    symlinkSync(path, sessions);
    const result = await world.tokenx(["report", "--what-if", ...flags], { env: { TZ: "UTC" } });
    return succeeded(result).stdout;
  };
  const whatIf = async (path: string) => JSON.parse(await run(path, "--json")).whatIf;

  const before = await whatIf(folder);
  succeeded(await world.tokenx(["install"]));
  const all = await whatIf(folder);
  if (!isDeepStrictEqual(all, before)) throw new Error("The install changed the estimate.");
  const owners = [];
  for (const [owner, count] of requests) {
    const path = join(folder, `owner-${owner}`);
    if (count >= MIN_OWNER_REQUESTS) owners.push({ path, ...(await whatIf(path)) });
  }
  owners.sort((a, b) => a.estimatedSavingUsd / a.actualUsd - b.estimatedSavingUsd / b.actualUsd);
  const key = "routes.deep.reasoningEffort";
  succeeded(await world.tokenx(["config", "set", key, all.routes.standard.effort]));
  const atOwnEffort = await whatIf(folder);
  succeeded(await world.tokenx(["uninstall", "--purge"]));
  const sample = await run(owners[Math.floor(owners.length / 2)].path);
  return { all, owners, atOwnEffort, sample };
}

/** The report reads transcripts and routes real prompts; `savings` plays the rows as they are. */
function crossCheck({ actualUsd, levers }, threads): void {
  let policy = AS_RUN;
  const cost = () => threads.reduce((sum, thread) => sum + costOf(thread, policy), 0);
  const asRun = cost();
  const saved = LEVERS.map(([, change]) => {
    policy = { ...policy, ...change };
    return percent(1 - cost() / asRun);
  });
  let usd = 0;
  const reported = [levers.context, levers.waiting, levers.model].map((lever) => {
    usd += lever.estimatedSavingUsd;
    return percent(usd / actualUsd);
  });
  printTable([
    ["On Sol / medium", "As run", "Context", "+ Waiting", "+ Model"],
    ["bench savings", `$${asRun.toFixed(0)}`, ...saved.slice(-3)],
    ["report --what-if", `$${actualUsd.toFixed(0)}`, ...reported],
  ]);
}

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
