import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { join } from "node:path";
import { TokenXError } from "../domain/errors.ts";
import { codexHome, packagePath } from "../system/paths.ts";

// Skills are links into the package, so an upgrade can never leave a stale copy.

export const skillNames = (): string[] => readdirSync(packagePath("skills"));

export const skillPath = (name: string): string => join(codexHome(), "skills", name);

export function requireFreeSkillNames(): void {
  const taken = skillNames().find((name) => ownerOf(skillPath(name)) === "user");
  if (!taken) return;
  const message = `${skillPath(taken)} is not TokenX's. Rename it, then install again.`;
  throw new TokenXError("skill_taken", message);
}

export function linkSkills(): void {
  unlinkSkills();
  mkdirSync(join(codexHome(), "skills"), { recursive: true });
  for (const name of skillNames())
    symlinkSync(packagePath("skills", name), skillPath(name), "junction");
}

export function unlinkSkills(): void {
  for (const path of skillNames().map(skillPath)) if (ownerOf(path) === "tokenx") unlinkSync(path);
}

function ownerOf(path: string): "nobody" | "tokenx" | "user" {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return "nobody";
  if (!stats.isSymbolicLink()) return "user";
  const intoPackage = existsSync(join(readlinkSync(path), "..", "..", "bin", "tokenx.js"));
  return intoPackage || !existsSync(path) ? "tokenx" : "user";
}
