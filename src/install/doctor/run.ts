import { withAppServer } from "../../codex/app-server/process.ts";
import { codexBinary } from "../../codex/binary.ts";
import { fetchCatalog } from "../../codex/catalog.ts";
import { codexSettings } from "../../codex/config.ts";
import { renewDoubtfulLogin } from "../../codex/login-renewal.ts";
import { isOffForRun } from "../../codex/off-switch.ts";
import { codexVersion, isOlder, TESTED_RANGE } from "../../codex/version.ts";
import { configPath, loadConfig } from "../../config/load.ts";
import { configuredPairs } from "../../config/models.ts";
import type { Config } from "../../config/schema.ts";
import { errorCode, errorMessage } from "../../domain/errors.ts";
import { formatPair, type Pair } from "../../domain/pairs.ts";
import { checkStore } from "../../store/health.ts";
import { readPauses } from "../../store/pauses.ts";
import { openContext } from "../../turn/context.ts";
import { advisorChecks } from "./advisor.ts";
import { type Check, fail, ok, pairCheck, warn } from "./check.ts";
import { editorChecks } from "./editors.ts";
import { installChecks } from "./install.ts";
import { liveChecks } from "./live.ts";
import { workersChecks } from "./workers.ts";

export async function runDoctor(live: boolean): Promise<Check[]> {
  const [codex, config, store] = await Promise.all([
    attempt("codex", "Put Codex on PATH, or its path in TOKENX_CODEX.", codexChecks),
    attempt("config", configFix, configChecks),
    attempt("store", storeFix, storeChecks),
  ]);
  const failed = (checks: Check[]): boolean => checks.some(({ status }) => status === "fail");
  if (failed(codex)) return [...codex, ...config, ...store];
  await renewDoubtfulLogin();
  const mendCodex = "Correct what Codex reports, then run `tokenx install`.";
  const installed = await attempt("hooks", mendCodex, () => withAppServer(installChecks));
  const editors = await attempt("editor", AS_SAID, editorChecks);
  const checks = [...codex, ...config, ...store, ...installed, ...editors];
  if (failed(config)) return checks;
  checks.push(...(await attempt("models", mendCodex, modelChecks)));
  if (failed(store)) return checks;
  if (live) checks.push(...(await attempt("live", mendCodex, liveChecks)));
  return [...checks, ...(await attempt("project", PROJECT_FIX, folderChecks))];
}

const PROJECT_FIX = "Correct that file, then run `tokenx doctor` again.";

/** What holds in this folder only: the project's settings, and the pauses of its provider. */
async function folderChecks(): Promise<Check[]> {
  const context = await openContext({ cwd: process.cwd(), flags: [] });
  const { provider } = await codexSettings(context);
  const pauses = readPauses(context.store, provider, context.now).map(({ kind, target, until }) => {
    const what = {
      pair: target,
      switch: "Switching models",
      classifier: "The classifier",
      compaction: "Compacting",
    }[kind];
    const detail = `${what} failed on ${provider}, and is not tried until ${new Date(until).toLocaleString()}.`;
    return warn("pause", detail, "Once the cause is gone, run `tokenx doctor --live`.");
  });
  return [...(await projectPairChecks(context.config)), ...pauses];
}

/** The pairs that the project's file puts in place of the user's. */
async function projectPairChecks(config: Config): Promise<Check[]> {
  const own = new Map(usedPairs(loadConfig()).map(([key, pair]) => [key, formatPair(pair)]));
  const changed = usedPairs(config).filter(([key, pair]) => own.get(key) !== formatPair(pair));
  if (changed.length === 0) return [];
  const { catalog } = await fetchCatalog();
  return changed.map(([key, pair]) => {
    const { status, detail } = pairCheck("project", key, pair, catalog);
    const said = `${pairName(key)}: ${detail}`;
    const fix = `Correct ${key.replace(/\.model$/, "")} in the project's .codex/tokenx.json.`;
    return status === "ok" ? ok("project", said) : fail("project", said, fix);
  });
}

async function attempt(
  name: string,
  fix: string | ((code: string) => string),
  checks: () => Check[] | Promise<Check[]>,
): Promise<Check[]> {
  try {
    return await checks();
  } catch (error) {
    return [fail(name, errorMessage(error), typeof fix === "string" ? fix : fix(errorCode(error)))];
  }
}

function codexChecks(): Check[] {
  const version = codexVersion();
  const [oldest, newest] = TESTED_RANGE;
  if (isOlder(version, oldest)) {
    const detail = `${version} is too old. Before ${oldest}, Codex refuses the settings that keep TokenX's own model calls apart from your work, so those calls fail.`;
    return [
      fail("codex", detail, "Run `npm install -g @openai/codex@latest`, then `tokenx update`."),
    ];
  }
  if (!isOlder(newest, version)) return [ok("codex", `${version} at ${codexBinary()}`)];
  const detail = `${version} is outside the tested range, ${oldest} to ${newest}`;
  return [warn("codex", detail, `If TokenX misbehaves, use Codex ${newest}.`)];
}

const configChecks = (): Check[] => [
  loadConfig().enabled
    ? ok("config", configPath())
    : warn("config", "TokenX is switched off", "Run `tokenx config set enabled true`."),
  ...(isOffForRun() ? [warn("config", "TOKENX_OFF switches TokenX off", "Unset it.")] : []),
];

const configFix = (code: string): string =>
  code === "config_invalid" ? "`tokenx update` backs it up and writes a new one." : AS_SAID;

const AS_SAID = "Do as that says, then run `tokenx doctor` again.";

const storeChecks = (): Check[] => [ok("store", checkStore())];

const storeFix = (code: string): string =>
  /CORRUPT|NOTADB/.test(code) ? "Run `tokenx update`." : AS_SAID;

async function modelChecks(): Promise<Check[]> {
  const config = loadConfig();
  const { catalog } = await fetchCatalog();
  return [
    ...usedPairs(config).map(([key, pair]) => pairCheck(pairName(key), key, pair, catalog)),
    ...(await advisorChecks(config, catalog)),
    ...workersChecks(config, catalog),
  ];
}

const usedPairs = (config: Config): [key: string, pair: Pair][] =>
  configuredPairs(config).filter(
    ([key]) =>
      key.startsWith("routes.") ||
      (key.startsWith("routing.") && config.routing.smartClassifier.enabled),
  );

const pairName = (key: string): string => /^routes\.(\w+)/.exec(key)?.[1] ?? "classifier";
