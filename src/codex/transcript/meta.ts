import { statSync } from "node:fs";
import { lineText } from "../../system/lines.ts";
import { RecentMap } from "../../system/recent.ts";
import { transcriptPaths } from "./files.ts";
import { readLines } from "./forward.ts";
import { parseRow, type Row } from "./rows.ts";

/** The payload of a transcript's first row. */
export interface ThreadMeta {
  id?: string;
  session_id?: string;
  timestamp?: string;
  cwd?: string;
  model_provider?: string;
  /** The program that began the thread. */
  originator?: string;
  agent_path?: string;
  /** True for a `/side` chat. */
  attached_thread?: boolean;
  parent_thread_id?: string;
  forked_from_id?: string;
  /** A fork or a revert starts a new file, which goes on from a row of an earlier one. */
  history_base?: HistoryBase | null;
  /** A plain word, such as "cli", for a root thread. */
  source?: {
    subagent?: string | { thread_spawn?: { parent_thread_id?: string; agent_path?: string } };
    internal?: unknown;
  };
}

export interface HistoryBase {
  /** The id that ends the earlier file's name. */
  thread_id: string;
  end_ordinal_exclusive: number;
  end_byte_offset?: number;
}

export const readThreadMeta = (path: string | null | undefined): ThreadMeta | undefined =>
  readMetaRow(path)?.payload ?? undefined;

/** Undefined without a file, as in an ephemeral thread. A process reads each file's row once. */
export function readMetaRow(path: string | null | undefined): Row<ThreadMeta> | undefined {
  if (!path) return undefined;
  try {
    const { ino, birthtimeMs } = statSync(path);
    const file = `${ino} ${birthtimeMs} ${path}`;
    let row = known.get(file);
    if (row) return row;
    readLines(path, (line) => {
      const text = lineText(line).trim();
      row = parseRow(text);
      return text !== "";
    });
    return remember(file, row);
  } catch {
    return undefined;
  }
}

/** The file that a fork or a revert goes on from. `endOrdinal` is where this one's rows end. */
export function earlierFileOf(
  path: string,
  endOrdinal: number,
  paths?: Iterable<string>,
): { path: string; base: HistoryBase } | undefined {
  const base = readThreadMeta(path)?.history_base;
  // Ordinals fall along a history, so files that name each other end the search.
  if (!base || !(base.end_ordinal_exclusive < endOrdinal)) return undefined;
  for (const other of paths ?? transcriptPaths()) {
    if (other.includes(`${base.thread_id}.jsonl`)) return { path: other, base };
  }
  return undefined;
}

/** Codex has threads of its own too, such as the guardian that reviews approvals. */
export const isRootThread = ({ source }: ThreadMeta): boolean =>
  source?.subagent === undefined && source?.internal === undefined;

export const isSpawnedThread = (meta: ThreadMeta): boolean => spawnOf(meta) !== undefined;

export const spawnOf = ({ source }: ThreadMeta) =>
  typeof source?.subagent === "object" ? source.subagent?.thread_spawn : undefined;

const known = new RecentMap<Row<ThreadMeta>>();

function remember(file: string, row: Row<ThreadMeta> | undefined): Row<ThreadMeta> | undefined {
  if (row?.type !== "session_meta" || !row.payload) return undefined;
  // The instructions are nearly all of the row, and a user can make them long.
  const payload = { ...row.payload, base_instructions: undefined };
  return known.set(file, { ...row, payload });
}
