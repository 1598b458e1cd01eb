import { existsSync, realpathSync, statSync } from "node:fs";
import { liveTranscripts, readAnyThreadMeta } from "./live.ts";
import { isRootThread } from "./window.ts";

/** The id of the root thread that was last active in the folder. */
export function latestThreadIn(folder: string): string | undefined {
  const wanted = realpathSync(folder);
  const newestFirst = liveTranscripts()
    .map((path) => ({ path, at: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.at - a.at);
  for (const { path } of newestFirst) {
    const meta = readAnyThreadMeta(path);
    if (!meta || !isRootThread(meta) || meta.attached_thread) continue;
    if (existsSync(meta.cwd) && realpathSync(meta.cwd) === wanted) return meta.id;
  }
  return undefined;
}
