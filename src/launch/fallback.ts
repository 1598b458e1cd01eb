import { rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type CommandLine, findFlag } from "../codex/command-line.ts";
import { readTrustRecord } from "../install/trust-record.ts";
import { afterOwnDeath } from "../system/janitor.ts";
import { fallbackNotePath } from "../turn/fallback-note.ts";
import { type Ending, runPlain, tell } from "./foreground.ts";

/** Long enough to read one line before the UI covers it. */
const READING_MS = 1_500;

export const cannotHonour = (flag: string): string => `cannot route with ${flag}`;

export function fallBack({ args }: CommandLine, cause: string): Promise<Ending> {
  tell(noticeOf(cause));
  return runPlain(args);
}

/** The UI covers the line until it exits, so the prompt hook says it again where one will run. */
export async function fallBackInUi(line: CommandLine, cause: string): Promise<Ending> {
  if (!process.stdout.isTTY) return fallBack(line, cause);
  tell(noticeOf(cause));
  const hasHook = readTrustRecord()?.state === "trusted" && !findFlag(line, "remote", "cloud");
  if (!hasHook) return sleep(READING_MS).then(() => runPlain(line.args));
  const note = fallbackNotePath();
  writeFileSync(note, noticeOf(cause), { mode: 0o600 });
  const dismiss = afterOwnDeath('rm -f -- "$1"', note);
  return runPlain(line.args).finally(() => {
    rmSync(note, { force: true });
    dismiss();
  });
}

const noticeOf = (cause: string): string =>
  `TokenX: ${cause}, so this is plain Codex, and its turns are not routed.`;
