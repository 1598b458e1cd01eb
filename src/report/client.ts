import { readThreadMeta } from "../codex/transcript/meta.ts";

/** The kind of program that began a thread, which decides how much TokenX can do for it. */
export type ThreadClient = "terminal" | "exec" | "editor" | "desktop";

export function clientOf(path: string | undefined): ThreadClient {
  const name = String(readThreadMeta(path)?.originator);
  if (/desktop/i.test(name)) return "desktop";
  if (/^codex_(exec|sdk)/.test(name)) return "exec";
  return /vscode|cursor|windsurf/i.test(name) ? "editor" : "terminal";
}

/** Only the relay compacts between turns, waits for a command and steps a turn up. */
export const hasRelay = (client: ThreadClient): boolean =>
  client === "terminal" || client === "editor";
