import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { codexHome } from "../system/paths.ts";
import { projectFolders } from "./config-stamp.ts";

/**
 * The AGENTS.md files that bear on work in this folder: the global one, those from the project's
 * root down to it, and those below it, which Codex tells the model to look for.
 */
export async function readAgentsMd(cwd: string, fallbackNames: string[]): Promise<string[]> {
  const folders = new Set([...foldersToRoot(cwd), ...(await foldersBelow(cwd))]);
  return [
    firstText(codexHome(), NAMES),
    ...[...folders].map((folder) => firstText(folder, [...NAMES, ...fallbackNames])),
  ];
}

/** In each folder, only the first of these counts. */
const NAMES = ["AGENTS.override.md", "AGENTS.md"];
const SEARCH_TIMEOUT_MS = 5_000;

function firstText(folder: string, names: string[]): string {
  for (const name of names) {
    try {
      const text = readFileSync(join(folder, name), "utf8");
      if (text.trim()) return text;
    } catch {
      // What is missing or unreadable is so for Codex too.
    }
  }
  return "";
}

/** Outside a repository, the folder alone. */
function foldersToRoot(cwd: string): string[] {
  const folders = projectFolders(cwd).map(dirname);
  const root = folders.findIndex((folder) => existsSync(join(folder, ".git")));
  return folders.slice(0, Math.max(root, 0) + 1);
}

// Git leaves out what is ignored, such as the AGENTS.md of a dependency.
async function foldersBelow(cwd: string): Promise<string[]> {
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const args = ["-c", "core.fsmonitor=false", ...list, ...NAMES.map((name) => `*/${name}`)];
  const { stdout } = await promisify(execFile)("git", args, {
    cwd,
    timeout: SEARCH_TIMEOUT_MS,
  }).catch(() => ({ stdout: "" }));
  return stdout.split("\0").flatMap((file) => (file ? join(cwd, file, "..") : []));
}
