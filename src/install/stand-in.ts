import { chmodSync, existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { findCodex } from "../codex/binary.ts";
import { shippedCodexPatterns } from "../codex/editors.ts";
import { removeIfEmpty, replaceFile } from "../system/files.ts";
import { packagePath, statePath } from "../system/paths.ts";
import { assignments, isWindows, quoteForSh, scriptVariables } from "./start-script.ts";

/** The `codex` that routes, for an editor's setting or a script's PATH. */
export const standInPath = (): string => statePath("bin", "codex");

/** A user may name it through a link, and a linked home has two paths. */
export const isStandIn = (program: string): boolean =>
  program === standInPath() ||
  ([program, standInPath()].every(existsSync) &&
    realpathSync(program) === realpathSync(standInPath()));

/** What a home that has moved leaves behind. It is no choice of the user's. */
export const isLostStandIn = (program: string): boolean =>
  program.endsWith("/tokenx/bin/codex") && !existsSync(program);

/** Windows gets none: programs there start `codex` without a shell, which takes an .exe. */
export function writeStandIn(): void {
  if (isWindows()) return;
  const { path, binary, version } = findCodex();
  const lines = [
    "#!/bin/sh",
    ...scriptVariables(),
    // The path as it was found follows an upgrade, and the binary needs no Node.
    ...assignments({ codex: path, binary, is_script: version === undefined ? "" : "yes" }),
    `tx_find_shipped() {\n  tx_newest ${shippedCodexPatterns(quoteForSh).join(" \\\n    ")}\n}`,
    readFileSync(packagePath("bin", "stand-in.sh"), "utf8"),
  ];
  replaceFile(standInPath(), lines.join("\n"));
  chmodSync(standInPath(), 0o700);
}

export function removeStandIn(): void {
  for (const path of [standInPath(), statePath("checked")]) rmSync(path, { force: true });
  removeIfEmpty(dirname(standInPath()));
}
