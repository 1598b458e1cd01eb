import { statOf } from "../../codex/config-stamp.ts";
import { transcriptPaths } from "../../codex/transcript/files.ts";

export interface ChangedFile {
  path: string;
  changedAt: number;
  bytes: number;
}

/** Every transcript, the last changed first: a thread of any age may have been resumed. */
export function filesByChange(): ChangedFile[] {
  const files: ChangedFile[] = [];
  for (const path of transcriptPaths()) {
    const stats = statOf(path);
    if (stats?.isFile()) files.push({ path, changedAt: stats.mtimeMs, bytes: stats.size });
  }
  return files.sort((a, b) => b.changedAt - a.changedAt);
}
