import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Skill, SkillMention } from "../domain/skill.ts";
import { readTextFile } from "../system/files.ts";
import { findSkillFiles } from "./exec/skill-mentions.ts";

const MAX_SKILL_BYTES = 1024 * 1024;
const FRONT_MATTER = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)/;

/** The skills that Codex would send for these mentions in this folder. */
export function readMentionedSkills(mentions: SkillMention[], cwd: string): Skill[] {
  const named = mentions.some(({ path }) => !path);
  const known = named ? findSkillFiles(projectRoots(resolve(cwd))).flatMap(readSkill) : [];
  return mentions.flatMap(({ name, path }) => {
    if (!path) return known.find((skill) => skill.name === name) ?? [];
    // A link may point anywhere, and only a skill's own file is read.
    const file = resolve(cwd, path.replace(/^skill:\/\//, ""));
    const linked = basename(file) === "SKILL.md" ? readSkill(file) : [];
    return linked.map((skill) => ({ ...skill, name }));
  });
}

/** From the folder up to its repository's root, or the folder alone outside a repository. */
function projectRoots(cwd: string): string[] {
  const folders = [cwd];
  for (let folder = cwd; !existsSync(join(folder, ".git")); folder = dirname(folder)) {
    if (dirname(folder) === folder) return rootsIn(cwd);
    folders.push(dirname(folder));
  }
  return folders.flatMap(rootsIn);
}

const rootsIn = (folder: string): string[] =>
  [".agents", ".codex"].map((name) => join(folder, name, "skills"));

function readSkill(file: string): Skill[] {
  try {
    const text = readTextFile(file, MAX_SKILL_BYTES)?.replace(/\r\n?/g, "\n");
    const [head, fields = ""] = text?.match(FRONT_MATTER) ?? [];
    // Codex loads no skill without front matter.
    if (!text || !head) return [];
    const name = field(fields, "name") || basename(dirname(file));
    return [{ name, description: field(fields, "description"), body: text.slice(head.length) }];
  } catch {
    // A skill that is not read counts as work named by reference, which is never economy.
    return [];
  }
}

/** A YAML scalar: plain, quoted, or a block on the indented lines below. */
function field(fields: string, key: string): string {
  const [, value = ""] = fields.match(new RegExp(`^${key}:(.*(?:\\n+[ \\t].*)*)`, "m")) ?? [];
  const folded = value.replace(/\s+/g, " ").trim();
  return folded.replace(/^[>|][-+]? /, "").replace(/^(["'])(.*)\1$/, "$2");
}
