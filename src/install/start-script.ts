import { readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { quote } from "shell-quote";
import which from "which";
import { readVerbatim } from "../system/files.ts";
import { packagePath, statePath } from "../system/paths.ts";

/** The one path that Codex's files name. Unlike Node and the package, it never moves. */
export const startScriptPath = (): string => statePath(scriptName());

/** The program and arguments that run the script. Its role is to be added. */
export const startCommand = (): string[] =>
  isWindows() ? ["cmd", "/d", "/c", "call", startScriptPath()] : ["/bin/sh", startScriptPath()];

/** The same as one line for the user's shell, which may be any. */
export function startLine(): string {
  // PowerShell will not run a command that begins with a quoted path.
  if (isWindows()) return `cmd /d /c call "${startScriptPath()}"`;
  const reply = '{\\"systemMessage\\":\\"TokenX lacks its files. Run: tokenx install\\"}';
  return `/bin/sh -c '[ -f "$0" ] && . "$0"; echo "${reply}"' ${quote([startScriptPath()])}`;
}

/** The script for this Node and this package. */
export function startScript(): string {
  const lines = [...scriptVariables(), ...assignments({ failed: FAILED })];
  const script = [...lines, readFileSync(packagePath("bin", scriptName()), "utf8")].join("\n");
  if (!isWindows()) return script;
  const codePage = /[^\s!-~]/.test(script) ? "chcp 65001 >nul <nul\n" : "";
  return `@echo off\n${codePage}${script}`.replace(/\r?\n/g, "\r\n");
}

/** What a script needs to find TokenX with a bare PATH, and to say that it did not. */
export function scriptVariables(): string[] {
  // A version manager's folder on PATH outlives the Node that it leads to.
  const programs = ["node", "tokenx"].flatMap((name) => which.sync(name, { nothrow: true }) ?? []);
  const folders = [...new Set([...programs, process.execPath].map(dirname))].join(delimiter);
  return [...whatToRun(), ...assignments({ folders, gone: GONE })];
}

export const startScriptRunsThis = (): boolean =>
  whatToRun().every((line) => readVerbatim(startScriptPath()).includes(line));

const GONE =
  "TokenX is off, because its package or its Node has changed or is gone. Install the package codex-tokenx again, then run: tokenx update";
const FAILED =
  "TokenX denied this, because its guard failed. Go on without it, and tell the user to run: tokenx doctor";

const whatToRun = (): string[] =>
  assignments({
    node: process.execPath,
    abi: process.versions.modules,
    script: packagePath("bin", "tokenx.js"),
  });

export const assignments = (variables: Record<string, string>): string[] =>
  Object.entries(variables).map(([name, value]) =>
    isWindows()
      ? `set "tx_${name}=${value.replaceAll("%", "%%")}"`
      : `tx_${name}=${quoteForSh(value)}`,
  );

export const quoteForSh = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

export const isWindows = (): boolean => process.platform === "win32";

const scriptName = (): string => (isWindows() ? "start.cmd" : "start.sh");
