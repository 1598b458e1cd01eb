import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { codexHome } from "../system/paths.ts";
import { isRootThread, readThreadMeta } from "./transcripts.ts";

/** The id of the root thread that was last active in the folder. */
export function latestThreadIn(folder: string): string | undefined {
  const sessions = join(codexHome(), "sessions");
  if (!existsSync(sessions)) return undefined;
  const wanted = realpathSync(folder);
  const newestFirst = (readdirSync(sessions, { recursive: true }) as string[])
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => join(sessions, name))
    .map((path) => ({ path, at: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.at - a.at);
  for (const { path } of newestFirst) {
    const meta = readThreadMeta(path);
    if (!meta || !isRootThread(meta) || meta.attached_thread) continue;
    if (existsSync(meta.cwd) && realpathSync(meta.cwd) === wanted) return meta.id;
  }
  return undefined;
}
