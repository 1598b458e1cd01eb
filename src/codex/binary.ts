import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve, sep } from "node:path";
import which from "which";
import { TokenXError } from "../domain/errors.ts";
import { codexHome, packagePath, statePath } from "../system/paths.ts";
import { newestShippedCodex } from "./editors.ts";

interface Codex {
  /** Where it was found, before any link is followed. */
  path: string;
  /** The native binary, or a wrapper that hides it. */
  binary: string;
  npmScript?: string;
  /** What a wrapper prints for `--version`, since its own file outlives an upgrade. */
  version?: string;
}

/** The Codex that runs this process, else `TOKENX_CODEX`, else on PATH, else a spare one. */
export const codexBinary = (): string => findCodex().binary;

/** The command that the user's own `codex` runs. npm's script tells Codex how to update itself. */
export function codexLauncher(): [string, ...string[]] {
  const { binary, npmScript } = findCodex();
  return npmScript ? [process.execPath, npmScript] : [binary];
}

/** Where an answer of this very Codex is kept. An editor and a terminal may run different ones. */
export function answerPath(name: string): string {
  const { binary, version = "" } = findCodex();
  const { ino, size, mtimeMs } = statSync(binary);
  return [answersFolder(), `${ino}-${size}-${mtimeMs}${version.replace(/\W+/g, "-")}`, name].join(
    sep,
  );
}

export const answersFolder = (): string => statePath("cache");

let known: { environment: string; codex: Codex } | undefined;

/** A hook asks several times. An upgrade may remove the binary under a resident server. */
export function findCodex(): Codex {
  const environment = [process.env.PATH, process.env.TOKENX_CODEX, codexHome()].join("\0");
  if (known?.environment !== environment || !existsSync(known.codex.binary)) {
    known = { environment, codex: searchCodex() };
  }
  return known.codex;
}

function searchCodex(): Codex {
  const folders = listIn("PATH");
  // Codex puts a folder of links to itself first on the PATH of all that it starts.
  const links = folders.find(isLinksFolder);
  const running = links && join(links, "apply_patch");
  if (running && existsSync(running)) {
    const binary = realpathSync(running);
    return { path: binary, binary };
  }

  const named = process.env.TOKENX_CODEX;
  const candidates = named ? whereIs(named) : [];
  const chosen = firstCodex(candidates);
  if (chosen) return chosen;
  const namesTokenX = candidates.some((path) => leadToTokenX.has(resolve(path)));
  // Under a Codex, the variable names its binary, which an upgrade may have removed.
  if (named && !links && !namesTokenX) {
    const message = `TOKENX_CODEX is ${named}, which does not run Codex. Correct it, or unset it.`;
    throw new TokenXError("codex_missing", message);
  }
  // `which` also looks in the current folder, on Windows or for an empty entry. That is a project's.
  const onPath = whereIs("codex").filter((path) => folders.includes(resolve(dirname(path))));
  const found = firstCodex(onPath) ?? firstCodex(spareCodexes()) ?? firstCodex(otherCodexes());
  if (found) return found;
  throw new TokenXError(
    "codex_missing",
    "Codex is not on PATH. Install it (npm install -g @openai/codex), or set TOKENX_CODEX to its binary.",
  );
}

/** For a bare PATH, the stand-in says where Codex was at install, and where else it may be. */
const spareCodexes = (): string[] =>
  [
    ...listIn("TOKENX_SPARE_CODEX"),
    ...listIn("TOKENX_SPARE_PATH").map((folder) => join(folder, "codex")),
  ].flatMap(whereIs);

/** A user may have only the Codex that an editor ships, and a checkout has one for its tests. */
const otherCodexes = (): string[] =>
  [newestShippedCodex() ?? [], packagePath("node_modules", ".bin", "codex")]
    .flat()
    .flatMap(whereIs);

const listIn = (variable: string): string[] =>
  (process.env[variable] ?? "").split(delimiter).flatMap((entry) => (entry ? resolve(entry) : []));

const isLinksFolder = (folder: string): boolean =>
  basename(folder).startsWith("codex-arg0") &&
  [folder, codexHome()].every(existsSync) &&
  realpathSync(folder).startsWith(join(realpathSync(codexHome()), "tmp"));

const whereIs = (command: string): readonly string[] =>
  which.sync(command, { all: true, nothrow: true }) ?? [];

function firstCodex(paths: readonly string[]): Codex | undefined {
  for (const path of paths) {
    const codex = identify(resolve(path));
    if (codex) return codex;
  }
  return undefined;
}

/** No script is as large as this, and no Codex as small. */
const NATIVE_BYTES = 20_000_000;

function identify(path: string): Codex | undefined {
  const real = realpathSync(path);
  // The probe would tell too, but takes a process at each start where this is first on PATH.
  if (real.endsWith("/tokenx/bin/codex")) return void leadToTokenX.add(path);
  const name = basename(real).toLowerCase();
  if (name.startsWith("codex") && statSync(real).size > NATIVE_BYTES) return { path, binary: real };
  const npmScript =
    name === "codex.cmd" ? join(dirname(real), "node_modules/@openai/codex/bin/codex.js") : real;
  const binary = basename(npmScript) === "codex.js" && binaryBehind(npmScript);
  if (binary) return { path, binary, npmScript };
  // A version manager's shim goes by the name that it is called by, so its link is not followed.
  if (!wrappers.has(path)) wrappers.set(path, probe(path));
  return wrappers.get(path);
}

/** A wrapper may call TokenX only at times. If one led here with no Codex between, it is skipped. */
const ENTERED = process.env.PATH?.includes("codex-arg0")
  ? []
  : (process.env.TOKENX_WRAPPERS?.split(delimiter) ?? []);

const wrappers = new Map<string, Codex | undefined>();
const leadToTokenX = new Set(ENTERED);

/**
 * Only running a wrapper shows where it leads. TokenX and its stand-in answer with "tokenx", and
 * know the call by an argument or a variable, since a wrapper may drop either.
 */
function probe(binary: string): Codex | undefined {
  if (ENTERED.includes(binary)) return undefined;
  // Hooks seldom come here, so they do not load this module.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { stdout, error } = spawnSync(binary, ["--version", "--tokenx-probe"], {
    env: { ...process.env, TOKENX_PROBE: "1" },
    encoding: "utf8",
    timeout: 60_000,
  });
  if (error) return undefined;
  if (/^tokenx$/m.test(stdout)) return void leadToTokenX.add(binary);
  process.env.TOKENX_WRAPPERS = [...ENTERED, binary].join(delimiter);
  return { path: binary, binary, version: stdout.match(/^codex\S*( \S+)/m)?.[1] ?? "" };
}

const TARGETS: Record<string, string> = {
  linux: "unknown-linux-musl",
  darwin: "apple-darwin",
  win32: "pc-windows-msvc",
};

// npm's `codex` is a Node script around the binary; skipping it saves a Node start and a process.
function binaryBehind(script: string): string | undefined {
  const { platform, arch } = process;
  const target = `${arch === "arm64" ? "aarch64" : "x86_64"}-${TARGETS[platform]}`;
  const file = platform === "win32" ? "codex.exe" : "codex";
  const inPackage = `@openai/codex-${platform}-${arch}/vendor/${target}/bin/${file}`;
  const { createRequire } = process.getBuiltinModule("node:module");
  const folders = createRequire(script).resolve.paths("@openai/codex") ?? [];
  return folders.map((folder) => join(folder, inPackage)).find(existsSync);
}
