import { chmodSync, existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { linkTarget, replaceFile } from "../system/files.ts";

/** If the work fails, these files are put back as they were. */
export async function withRollback<T>(paths: string[], work: () => Promise<T>): Promise<T> {
  const saved = paths.map(linkTarget).map((path) => ({ path, copy: copyOf(path) }));
  try {
    return await work();
  } catch (error) {
    for (const { path, copy } of saved) {
      const now = copyOf(path);
      if (now && !copy) rmSync(path);
      if (!copy) continue;
      if (!now?.bytes.equals(copy.bytes)) replaceFile(path, copy.bytes);
      if (now?.mode !== copy.mode) chmodSync(path, copy.mode);
    }
    throw error;
  }
}

const copyOf = (path: string): { bytes: Buffer; mode: number } | undefined =>
  existsSync(path) ? { bytes: readFileSync(path), mode: statSync(path).mode } : undefined;
