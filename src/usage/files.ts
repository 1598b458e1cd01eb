import { type Dirent, readdirSync, statSync } from "node:fs";
import { sep } from "node:path";
import { errorCode } from "../domain/errors.ts";
import { codexHome } from "../system/paths.ts";
import type { Keyer } from "./keys.ts";

export interface TranscriptFile {
  path: string;
  bytes: number;
  /** Changes with the content, and stays the same when Codex archives the file. */
  stamp: number;
  /** The thread id in the file's name. */
  threadId: string | undefined;
}

export interface Unreadable {
  path: string;
  code: string;
}

export const TRANSCRIPT_NAME = /\.jsonl(\.zst)?$/;
const THREAD_ID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/;

/** Every transcript, live or archived, plain or compressed. */
export function listTranscripts(key: Keyer): { files: TranscriptFile[]; unreadable: Unreadable[] } {
  const files: TranscriptFile[] = [];
  const unreadable: Unreadable[] = [];
  const seen = new Set<string>();

  const visit = (path: string, name: string): void => {
    try {
      const stats = statSync(path);
      const inode = `${stats.dev}:${stats.ino}`;
      if (TRANSCRIPT_NAME.test(name)) {
        if (!stats.isFile()) return void unreadable.push({ path, code: "not a file" });
        const stamp = key(`${name} ${stats.ino} ${stats.size} ${stats.mtimeMs}`);
        files.push({ path, bytes: stats.size, stamp, threadId: THREAD_ID.exec(name)?.[0] });
      } else if (stats.isDirectory() && !seen.has(inode)) {
        // A symlink can lead back up the tree.
        seen.add(inode);
        for (const entry of readdirSync(path, { withFileTypes: true }).filter(mayHoldUsage)) {
          visit(path + sep + entry.name, entry.name);
        }
      }
    } catch (error) {
      if (name || errorCode(error) !== "ENOENT") unreadable.push({ path, code: errorCode(error) });
    }
  };

  for (const folder of ["sessions", "archived_sessions"]) visit(codexHome() + sep + folder, "");
  return { files, unreadable };
}

const mayHoldUsage = (entry: Dirent): boolean =>
  !entry.isFile() || TRANSCRIPT_NAME.test(entry.name);
