import { mkdtempSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { makePrivateDirectory } from "./files.ts";
import { afterOwnDeath } from "./janitor.ts";

export interface ScratchFolder {
  path: string;
  remove(): void;
}

/** A new private folder that cannot outlive this process. */
export function makeScratchFolder(prefix: string): ScratchFolder {
  makePrivateDirectory(dirname(prefix));
  const path = mkdtempSync(prefix);
  // A program that dies with us may write there once more.
  const dismiss = afterOwnDeath('rm -rf -- "$1"; sleep 1; rm -rf -- "$1"', path);
  return {
    path,
    remove() {
      try {
        rmSync(path, { recursive: true, force: true, maxRetries: 3 });
      } finally {
        dismiss();
      }
    },
  };
}
