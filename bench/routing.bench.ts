import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { defaultConfig } from "../src/config/schema.ts";
import { assessPrompt } from "../src/prompt/assess.ts";
import { parsePrompt } from "../src/prompt/parse.ts";
import { decodeWeights, type Weights } from "../src/prompt/scorer/weights.ts";
import { readCorpus } from "../training/corpus.ts";
import { fit } from "../training/fit.ts";
import { MEASURES, measure, type Routed } from "../training/measures.ts";
import { median, printTable, race } from "./measure.ts";
import { DATA_FOLDER, readRealThreads, routeThread } from "./real-prompts.ts";

const FOLDS = 5;
/** Neighbouring lines tell of one project, so they stay on one side of a split. */
const foldOf = (index: number): number => Math.floor(index / 40) % FOLDS;
const MIN_LANGUAGE_ROWS = 100;
const settings = defaultConfig().routing;
const assess = (prompt: string, weights?: Weights) =>
  assessPrompt(parsePrompt(prompt), settings, { answered: false, failures: 0 }, weights);

export default async function routing(): Promise<void> {
  realPrompts();
  await decisionTime();
  await startUpCost();
  crossValidation();
}

function realPrompts(): void {
  const real = readRealThreads();
  if (!real) {
    console.log(`\nReal prompts are skipped: ${DATA_FOLDER} lacks them. See TOKENX_BENCH_DATA.`);
    return;
  }
  for (const [title, threads] of Object.entries(real)) {
    const part = (heldOut: boolean) =>
      threads.filter((thread) => thread.heldOut === heldOut).flatMap(routeThread);
    printQuality(`real ${title}`, { "held-out owners": part(true), "tuning owners": part(false) });
  }
}

/** Each prompt is scored by a model that was not trained on it. Only its one label counts as right. */
function crossValidation(): void {
  const corpus = readCorpus();
  const groups: Record<string, Routed[]> = { all: [] };
  for (let fold = 0; fold < FOLDS; fold++) {
    const weights = decodeWeights(fit(corpus.filter((_, index) => foldOf(index) !== fold)));
    for (const { kind, prompt, language } of corpus.filter((_, index) => foldOf(index) === fold)) {
      const { route, method, unsure, independentJobs } = assess(prompt, weights);
      const needsClassifier = unsure || independentJobs;
      const outcome = { label: kind, accepted: [kind], route, method, needsClassifier };
      for (const name of ["all", language]) groups[name] = (groups[name] ?? []).concat(outcome);
    }
  }
  const large = Object.entries(groups).filter(([, rows]) => rows.length >= MIN_LANGUAGE_ROWS);
  printQuality("written prompts, cross-validated", Object.fromEntries(large));
}

function printQuality(title: string, groups: Record<string, Routed[]>): void {
  const rows = Object.entries(groups).map(([name, outcomes]) => [name, ...measure(outcomes)]);
  printTable([[title, ...Object.keys(MEASURES)], ...rows]);
}

async function decisionTime(): Promise<void> {
  const prose = (language: string) =>
    readCorpus()
      .filter((example) => example.language === language && example.kind === "standard")
      .map(({ prompt }) => prompt)
      .filter((prompt) => !prompt.includes("\n") && !assess(prompt).floor)
      .join(". ");
  const fillers = {
    English: prose("en"),
    Russian: prose("ru"),
    Chinese: prose("zh"),
    log: "2027-01-02 10:00:00 ERROR request failed: token expired at auth.ts:12\n",
    "one letter": "a",
    spaces: " ",
    "line breaks": "a\n",
    fences: "```\n",
    "unclosed tags": "<a>\n",
    "unclosed quotes": "“ 'a ",
    "path separators": "a/.",
    controls: "use Sol and ",
    "agent counts": "use 2 2 agents ",
    "near-secrets": "sk-a-b eyJa token=abcdefghi ://a:",
  };
  const rows = [];
  for (const [name, filler] of Object.entries(fillers)) {
    // Through a buffer, as a prompt arrives: a flat string with its size in bytes.
    const [small, large] = [1024, 5 * 1024 * 1024].map((size) =>
      Buffer.alloc(size, filler).toString(),
    );
    const { ms: short } = await race(500, { ms: () => assess(small as string) });
    const { ms: long } = await race(5, { ms: () => assess(large as string) });
    rows.push([name, short, long]);
  }
  printTable([["decision, median ms", "1 KB", "5 MB"], ...rows]);
}

/** The router alone, in a new process each time, without the product's cached bytecode. */
async function startUpCost(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "tokenx-bench-"));
  const outfile = join(folder, "router.cjs");
  const data = new Set<string>();
  const setup: Plugin["setup"] = (bundler) =>
    bundler.onResolve({ filter: /\.generated\.json$/ }, ({ path, resolveDir }) => {
      data.add(join(resolveDir, path));
      return { path: join(resolveDir, path), external: true };
    });
  const plugins = [{ name: "data-beside-the-bundle", setup }];
  try {
    const contents = 'export * from "./assess.ts"; export * from "./parse.ts";';
    const stdin = { contents, resolveDir: "src/prompt" };
    await build({ stdin, outfile, bundle: true, minify: true, platform: "node", plugins });
    const script = `const now = () => Number(process.hrtime.bigint()) / 1e6, start = now();
      const { assessPrompt, parsePrompt } = require(process.argv[1]), loaded = now();
      assessPrompt(parsePrompt("Add paging to the orders API and update its tests"), ${JSON.stringify(settings)}, { failures: 0 });
      const done = now();
      console.log(JSON.stringify([loaded - start, done - loaded, process.uptime() * 1000 - (now() - start)]));`;
    const runs = Array.from({ length: 21 }, (): number[] =>
      JSON.parse(execFileSync(process.execPath, ["-e", script, outfile], { encoding: "utf8" })),
    );
    const medians = [0, 1, 2].map((column) => median(runs.map((run) => run[column] ?? 0)));
    printTable([
      ["load, ms", "first decision, ms", "Node's own start, ms", "model, KB"],
      [...medians, [...data].reduce((sum, file) => sum + statSync(file).size / 1024, 0)],
    ]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
