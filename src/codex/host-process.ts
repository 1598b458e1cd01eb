import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { isAbsolute, win32 } from "node:path";

/** The Codex that started this process, as a hook or as an MCP server. */
export interface HostProcess {
  /** Undefined once an upgrade has removed the file. */
  binary: string | undefined;
  args: string[];
  /** False where the system gives the arguments as one text, so that their bounds are a guess. */
  exact: boolean;
  /** The names of its environment variables that are not empty, where the system tells. */
  variableNames(): string[] | undefined;
  /** NaN where the system does not tell. */
  startedAt(): number;
  /** Whether another Codex started it, and still runs. */
  isStartedByCodex(): boolean;
}

interface ProcessEntry {
  parent: number;
  program: string;
  args(): string[];
  startedAt(): number;
}

/** Between Codex and us there can be a shell, and a wrapper of Node or two. */
const MAX_GENERATIONS = 5;

let found: HostProcess | undefined;

/** Undefined when no Codex started this process, or the system will not say. */
export function hostProcess(): HostProcess | undefined {
  found ??= findHost();
  return found;
}

const exact = process.platform === "linux";

const entryOf = (pid: number): ProcessEntry => (exact ? fromProc(pid) : fromListing(pid));

const isCodex = (program: string): boolean =>
  /^codex/i.test(win32.basename(program)) || program === process.env.TOKENX_CODEX;

function hasCodexParent(pid: number): boolean {
  try {
    return isCodex(entryOf(entryOf(pid).parent).program);
  } catch {
    return false;
  }
}

function findHost(): HostProcess | undefined {
  try {
    for (let pid = process.ppid, step = 0; pid > 0 && step < MAX_GENERATIONS; step++) {
      const { parent, program, args, startedAt } = entryOf(pid);
      if (isCodex(program)) {
        const binary = isAbsolute(program) && existsSync(program) ? program : undefined;
        const variableNames = (): string[] | undefined => (exact ? variablesOf(pid) : undefined);
        const isStartedByCodex = (): boolean => hasCodexParent(pid);
        return { binary, args: args(), exact, variableNames, startedAt, isStartedByCodex };
      }
      pid = parent;
    }
  } catch {
    // The process has ended, or is another user's.
  }
  return undefined;
}

const fromProc = (pid: number): ProcessEntry => ({
  parent: Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]),
  program: readlinkSync(`/proc/${pid}/exe`),
  args: () => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(1, -1),
  startedAt() {
    // Both count from boot: the first in seconds, the 20th field after the name in hundredths.
    const uptime = Number.parseFloat(readFileSync("/proc/uptime", "utf8"));
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ");
    return Date.now() - uptime * 1000 + Number(fields[19]) * 10;
  },
});

const variablesOf = (pid: number): string[] =>
  readFileSync(`/proc/${pid}/environ`, "latin1").match(/(?<=^|\0)[^=\0]+(?==[^\0])/g) ?? [];

function fromListing(pid: number): ProcessEntry {
  const { execFileSync } = process.getBuiltinModule("node:child_process");
  const output = (program: string, ...args: string[]): string =>
    execFileSync(program, args, { encoding: "utf8", stdio: "pipe", windowsHide: true }).trim();
  const ps = (fields: string): string => output("/bin/ps", "-ww", "-o", fields, "-p", `${pid}`);
  const query = `$p = Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}'; $p.ParentProcessId, $p.ExecutablePath, $p.CommandLine`;
  const [parent, program = "", line] =
    process.platform === "win32"
      ? output("powershell", "-NoProfile", "-Command", query).split("\r\n")
      : ps("ppid=,comm=").split(/(?<=^\d+) +/);
  const args = (): string[] => (line ?? ps("args=")).match(/(?:"[^"]*"|\S)+/g)?.slice(1) ?? [];
  const startedAt = (): number =>
    process.platform === "win32" ? Number.NaN : Date.parse(ps("lstart="));
  return { parent: Number(parent), program, args, startedAt };
}
