import { dirname } from "node:path";
import { makePrivateDirectory } from "./files.ts";

/** Runs the work while no other process does the same for this path. */
export async function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  const { lock } = await import("proper-lockfile");
  makePrivateDirectory(dirname(path));
  // Long enough for the lock of a process that was killed to go stale.
  const retries = { retries: 600, minTimeout: 20, maxTimeout: 100, randomize: true };
  const release = await lock(path, { realpath: false, retries });
  try {
    return await work();
  } finally {
    await release();
  }
}
