import { withAppServer } from "../../codex/app-server/process.ts";
import { codexBinary } from "../../codex/binary.ts";
import { fetchCatalog } from "../../codex/catalog.ts";
import { codexVersion, isTested, TESTED_RANGE } from "../../codex/version.ts";
import { configPath, loadConfig } from "../../config/load.ts";
import { configuredPairs } from "../../config/models.ts";
import { errorCode, errorMessage } from "../../domain/errors.ts";
import { checkStore } from "../../store/health.ts";
import { advisorChecks } from "./advisor.ts";
import { type Check, fail, ok, pairCheck, warn } from "./check.ts";
import { installChecks } from "./install.ts";
import { workersChecks } from "./workers.ts";

export async function runDoctor(): Promise<Check[]> {
  const [codex, config, store] = await Promise.all([
    attempt("codex", "Install Codex, and put it on PATH or in TOKENX_CODEX.", codexChecks),
    attempt("config", "`tokenx update` backs it up and writes a new one.", configChecks),
    attempt("store", storeFix, storeChecks),
  ]);
  const failed = (checks: Check[]): boolean => checks.some(({ status }) => status === "fail");
  if (failed(codex)) return [...codex, ...config, ...store];
  const mendCodex = "Correct what Codex reports, then run `tokenx install`.";
  const [installed, models] = await Promise.all([
    attempt("hooks", mendCodex, () => withAppServer(installChecks)),
    failed(config) ? [] : attempt("models", mendCodex, modelChecks),
  ]);
  return [...codex, ...config, ...store, ...installed, ...models];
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
  if (isTested(version)) return [ok("codex", `${version} at ${codexBinary()}`)];
  const range = TESTED_RANGE.join(" to ");
  const detail = `${version} is outside the tested range, ${range}`;
  return [warn("codex", detail, `If TokenX misbehaves, use Codex ${TESTED_RANGE[1]}.`)];
}

const configChecks = (): Check[] => [
  loadConfig().enabled
    ? ok("config", configPath())
    : warn("config", "TokenX is switched off", "Run `tokenx config set enabled true`."),
];

const storeChecks = (): Check[] => [ok("store", checkStore())];

const storeFix = (code: string): string =>
  /CORRUPT|NOTADB/.test(code)
    ? "Run `tokenx update`."
    : "Do as that says, then run `tokenx doctor` again.";

async function modelChecks(): Promise<Check[]> {
  const config = loadConfig();
  const { catalog } = await fetchCatalog();
  const used = configuredPairs(config).filter(
    ([key]) =>
      key.startsWith("routes.") ||
      (key.startsWith("routing.") && config.routing.smartClassifier.enabled),
  );
  return [
    ...used.map(([key, pair]) =>
      pairCheck(
        key.startsWith("routes.") ? (key.split(".")[1] ?? key) : "classifier",
        key,
        pair,
        catalog,
      ),
    ),
    ...advisorChecks(config, catalog),
    ...workersChecks(config, catalog),
  ];
}
