import * as fs from "node:fs";
import { dirname, join } from "node:path";
import which from "which";

export const standInOf = ({ codexHome }) => join(codexHome, "tokenx/bin/codex");

/** What VS Code's extension puts after the program. */
export const EDITOR_ARGS = [
  "-c",
  "features.code_mode_host=true",
  "app-server",
  "--analytics-default-enabled",
];

/** A prompt as an editor sends it, with scary words in the names of the open files. */
export const inEditor = (prompt) => `# Context from my IDE setup:

## Active file: src/auth/security.ts

## Open tabs:
- security.ts: src/auth/security.ts
- deadlock.md: docs/deadlock.md

## My request for Codex:
${prompt}`;

export function writeAt(path, text, mode = 0o644) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text, { mode });
  return path;
}

export const writeScript = (path, text) => writeAt(path, `#!/bin/sh\n${text}\n`, 0o755);

/** A PATH with the system's tools, and neither Node nor Codex. */
export function barePath({ root }) {
  const folder = join(root, "bare");
  fs.mkdirSync(folder, { recursive: true });
  for (const name of ["sh", "bash", "cat", "env", "git", "wc"]) {
    if (!fs.existsSync(join(folder, name))) fs.symlinkSync(which.sync(name), join(folder, name));
  }
  return folder;
}
