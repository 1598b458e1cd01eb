import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { codexHome } from "../../system/paths.ts";
import type { SettingFlags } from "../settings-args.ts";

/** Codex looks no deeper. */
const MAX_DEPTH = 6;

/** A `$name` in the input makes Codex send that skill, and only its path switches one off. */
export function mentionedSkillsOff(input: string): SettingFlags {
  if (!/\$[\w:-]/.test(input)) return {};
  return { "skills.config": findSkillFiles([]).map((path) => ({ path, enabled: false })) };
}

/** The skills under a project's roots, then the user's and the machine's. */
export function findSkillFiles(projectRoots: string[]): string[] {
  const roots = [
    ...projectRoots,
    join(codexHome(), "skills"),
    join(homedir(), ".agents", "skills"),
    "/etc/codex/skills",
  ];
  const seen = new Set<string>();
  return roots.flatMap((root) => skillFiles(root, 0, seen));
}

function skillFiles(path: string, depth: number, seen: Set<string>): string[] {
  try {
    const folder = realpathSync.native(path);
    if (depth > MAX_DEPTH || seen.has(folder)) return [];
    seen.add(folder);
    const file = join(folder, "SKILL.md");
    const below = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isFile() && !/^(\.|node_modules$)/.test(entry.name))
      .flatMap(({ name }) => skillFiles(join(folder, name), depth + 1, seen));
    return existsSync(file) ? [file, ...below] : below;
  } catch {
    // What is missing or unreadable is so for Codex too.
    return [];
  }
}
