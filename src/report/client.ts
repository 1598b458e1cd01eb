import { readThreadMeta } from "../codex/transcript/meta.ts";

/** The kind of program that began a thread, which decides how much TokenX can do for it. */
export type ThreadClient = "terminal" | "exec" | "sdk" | "vscode" | "desktop" | "other";

export function clientOf(path: string | undefined): ThreadClient {
  const name = String(readThreadMeta(path)?.originator ?? "codex_cli");
  return ORIGINATORS.find(([pattern]) => pattern.test(name))?.[1] ?? "other";
}

/** Only the relay compacts between turns, waits for a command and steps a turn up. */
export const hasRelay = (client: ThreadClient): boolean =>
  !["exec", "sdk", "desktop"].includes(client);

const ORIGINATORS: [RegExp, ThreadClient][] = [
  [/^codex[-_](tui|cli)/, "terminal"],
  [/^codex_exec/, "exec"],
  [/^codex_sdk/, "sdk"],
  [/^codex_vscode/, "vscode"],
  [/^codex[ _]desktop/i, "desktop"],
];
