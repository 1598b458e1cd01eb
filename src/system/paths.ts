import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const codexHome = (): string => resolve(process.env.CODEX_HOME || join(homedir(), ".codex"));

export const statePath = (...names: string[]): string => join(codexHome(), "tokenx", ...names);

/** A file of the installed package, whether this code runs from a bundle or from source. */
export function packagePath(...names: string[]): string {
  let root = dirname(import.meta.filename);
  while (!existsSync(join(root, "package.json")) && root !== dirname(root)) root = dirname(root);
  return join(root, ...names);
}
