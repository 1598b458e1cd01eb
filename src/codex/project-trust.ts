import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { statOf } from "../system/files.ts";
import type { ConfigValues } from "./config-types.ts";

/** Whether the user trusts this folder. Undefined if they have not said. */
export const trustOf = ({ projects }: ConfigValues, cwd: string): string | undefined =>
  trustFolders(cwd)
    .map((folder) => projects?.[folder]?.trust_level)
    .find(Boolean);

/** Where Codex looks for that: the folder, its checkout, and the repository of a linked worktree. */
export function trustFolders(cwd: string): string[] {
  for (let folder = cwd; dirname(folder) !== folder; folder = dirname(folder)) {
    if (statOf(join(folder, ".git"))) return [cwd, folder, ...repositoryOf(folder)];
  }
  return [cwd];
}

function repositoryOf(checkout: string): string[] {
  const follow = (folder: string, file: string): string => {
    const text = readFileSync(join(folder, file), "utf8");
    return realpathSync(resolve(folder, text.replace(/^gitdir: |\r?\n$/g, "")));
  };
  try {
    const own = follow(checkout, ".git");
    const common = follow(own, "commondir");
    // Any folder can claim a trusted repository, so that repository must name the folder too.
    const isListed =
      dirname(dirname(own)) === common &&
      follow(own, "gitdir") === join(realpathSync(checkout), ".git");
    return isListed && basename(common) === ".git" ? [dirname(common)] : [];
  } catch {
    // `.git` is a folder, or a submodule's file.
    return [];
  }
}
