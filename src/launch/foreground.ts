import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { codexLauncher } from "../codex/binary.ts";
import { afterOwnDeath } from "../system/janitor.ts";

/** An exit code, or the signal that ended the process. */
export type Ending = number | NodeJS.Signals;

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const tell = (line: string): void => void process.stderr.write(`${line}\n`);

/** Takes over the signals that would end this process, until the returned function is called. */
export function onEndingSignal(handle: (signal: NodeJS.Signals) => void): () => void {
  for (const signal of SIGNALS) process.on(signal, handle);
  return () => {
    for (const signal of SIGNALS) process.off(signal, handle);
  };
}

/** Runs work that must tidy up before it ends: an ending signal only aborts `stop`, as its reason. */
export function untilSignalled<Result>(
  work: (stop: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  const release = onEndingSignal((signal) => stop.abort(signal));
  return work(stop.signal).finally(release);
}

/** Waits for the child, and passes those signals on to it. */
export async function attend(child: ChildProcess): Promise<Ending> {
  const release = onEndingSignal((signal) => {
    // On Windows the console gives Ctrl-C to the child too, and `kill` would end it outright.
    if (signal !== "SIGINT" || process.platform !== "win32") child.kill(signal);
  });
  const [code, signal] = await once(child, "exit").finally(release);
  return signal ?? code;
}

/** Ends this process as the child ended. */
export function endAs(ending: Ending): never {
  if (typeof ending === "number") process.exit(ending);
  process.kill(process.pid, ending);
  process.exit(128 + constants.signals[ending]);
}

/** Runs Codex as the user would have, with nothing changed. */
export function runPlain(args: string[]): Promise<Ending> {
  const [program, ...before] = codexLauncher();
  return attend(spawn(program, [...before, ...args], { stdio: "inherit" }));
}

/** Ends the child and removes the folder if this process is killed outright. */
export const watchOver = (child: ChildProcess, folder = ""): (() => void) =>
  afterOwnDeath('kill "$1"; [ -z "$2" ] || rm -rf -- "$2"', String(child.pid), folder);
