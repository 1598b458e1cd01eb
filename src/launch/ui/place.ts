import { existsSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { findThread } from "../../codex/app-server/find-thread.ts";
import { type CommandLine, findFlag } from "../../codex/command-line.ts";
import { type CodexConfig, readCodexConfig } from "../../codex/config.ts";
import { readProfile } from "../../codex/config-profile.ts";
import { settingFlags } from "../../codex/run.ts";
import { valueAt } from "../../system/json.ts";
import { cannotHonour } from "../fallback.ts";
import { endAs } from "../foreground.ts";
import { hasWrongPermissions, isReadOnly } from "./permissions.ts";
import { processSettingIn } from "./profile.ts";
import { createWorktree, type Worktree } from "./worktree.ts";

/** Where the UI runs. */
interface UiPlace {
  /** The folder that the command line's paths start from. */
  folder: string;
  worktree?: Worktree;
}

/** Why plain Codex runs instead. With no cause, Codex has its own words for the fault. */
export interface Obstacle {
  cause?: string;
}

/** Does what plain Codex does before it opens its first thread, and remote mode does not. */
export async function findPlace(line: CommandLine): Promise<UiPlace | Obstacle> {
  const start = resolve(findFlag(line, "cd")?.value ?? ".");
  if (!statSync(start, { throwIfNoEntry: false })?.isDirectory()) return {};
  if (process.platform === "win32") return { cause: "cannot route Codex's UI on Windows" };
  if (hasWrongPermissions(line)) return {};
  const flags = settingFlags(line);
  let asked: Promise<CodexConfig> | undefined;
  const askCodex = (): Promise<CodexConfig> => {
    asked ??= readCodexConfig({ cwd: start, flags });
    return asked;
  };

  const profile = readProfile(flags);
  const setting = profile && processSettingIn(profile);
  if (setting) return { cause: cannotHonour(`${setting} in a profile`) };
  if (findFlag(line, "add-dir") && isReadOnly(line, await askCodex())) return {};
  const inWorktree = findFlag(line, "worktree");
  const [command] = line.command;
  const name = findFlag(line, "last") ? undefined : line.operands[0]?.value;
  if (inWorktree && command && !(command.value === "fork" && name)) return {};

  let folder = start;
  if (command && !findFlag(line, "cd")) {
    if (!name && findFlag(line, "all")) {
      return { cause: `${cannotHonour("--all")} unless -C names the folder` };
    }
    const thread = name ? await findThread(line, { name }).catch(() => undefined) : undefined;
    if (inWorktree && !thread) return {};
    if (thread && !(existsSync(thread.cwd) && realpathSync(thread.cwd) === start)) {
      const preset = valueAt((await askCodex()).config, ["tui", "resume_cwd"]);
      if (!process.stdin.isTTY) return {};
      const choice = preset ?? (inWorktree ? "session" : await askWhere(thread.cwd, start));
      if (choice === "session") folder = thread.cwd;
      if (!existsSync(folder)) return {};
    }
  }
  if (!inWorktree) return { folder };
  if (!process.stdin.isTTY) return {};
  const worktree = createWorktree(folder, (await askCodex()).config);
  return worktree ? { folder, worktree } : {};
}

/** Plain Codex asks this in its UI, which remote mode cannot. */
async function askWhere(session: string, current: string): Promise<"session" | "current"> {
  if (!existsSync(session)) return "current";
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const quit = (): never => endAs(0);
  terminal.on("close", quit);
  const question = `This thread last ran in another folder.
  1. Use session directory (${session})
  2. Use current directory (${current})
Choose 1 or 2 [1]: `;
  let answer: string;
  do answer = (await terminal.question(question)).trim();
  while (!/^[12]?$/.test(answer));
  terminal.off("close", quit).close();
  return answer === "2" ? "current" : "session";
}
