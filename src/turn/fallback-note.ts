import { readdirSync, readFileSync, rmSync } from "node:fs";
import { statOf } from "../system/files.ts";
import { statePath } from "../system/paths.ts";

// A launcher that falls back to plain Codex leaves a note for the prompt hook to show. A variable
// would not do: the hook may run in Codex's daemon, which keeps the environment of an earlier run.

const PREFIX = "fallback-";

export const fallbackNotePath = (): string => statePath(`${PREFIX}${process.pid}`);

let hasLooked = false;

/** For the server of a thread, which looks once. A note is not for a thread that is older than it. */
export function takeFallbackNote(): string | undefined {
  if (hasLooked) return undefined;
  hasLooked = true;
  for (const name of readdirSync(statePath()).filter((file) => file.startsWith(PREFIX))) {
    const path = statePath(name);
    if (!((statOf(path)?.mtimeMs ?? Infinity) < performance.timeOrigin)) continue;
    const text = readFileSync(path, "utf8");
    rmSync(path, { force: true });
    return text;
  }
  return undefined;
}
