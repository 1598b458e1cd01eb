import { existsSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";

let known: { variables: string; home: string; state: string } | undefined;

export const codexHome = (): string => folders().home;

export const statePath = (...names: string[]): string => [folders().state, ...names].join(sep);

/** A file of the installed package, whether this code runs from a bundle or from source. */
export const packagePath = (...names: string[]): string => join(packageRoot(), ...names);

/** A hook asks a dozen times, and normalizing a path is slow in code that has not warmed up. */
function folders(): { home: string; state: string } {
  const { CODEX_HOME, HOME } = process.env;
  const variables = `${CODEX_HOME}\0${HOME}`;
  if (known?.variables !== variables) {
    const home = resolve(
      CODEX_HOME || join(process.getBuiltinModule("node:os").homedir(), ".codex"),
    );
    known = { variables, home, state: join(home, "tokenx") };
  }
  return known;
}

let root: string | undefined;

function packageRoot(): string {
  if (root) return root;
  root = dirname(import.meta.filename);
  while (!existsSync(join(root, "package.json")) && root !== dirname(root)) root = dirname(root);
  return root;
}
