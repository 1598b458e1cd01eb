import { isRootThread, readMetaRow, spawnOf, type ThreadMeta } from "../codex/transcript/meta.ts";
import { asText, type Row, timeOf } from "../codex/transcript/rows.ts";
import { ROLES } from "../domain/roles.ts";

/** What the first row of a transcript says of its thread. */
export interface Header {
  threadId: string | undefined;
  /** For a child: the root thread or, in older files, its parent. */
  ownerId: string | undefined;
  /** The thread whose rows this file may start with a copy of. */
  originId: string | undefined;
  /** True when the running totals go on from those of another file. */
  inherits: boolean;
  role: string;
  startedAt: number;
  cwd: string | undefined;
}

export const ROOT_ROLE = "root";
/** A child that TokenX did not plan. */
export const CHILD_ROLE = "child";

export function toHeader(row: Row<ThreadMeta>): Header {
  const meta = row.payload ?? {};
  const spawn = spawnOf(meta);
  const threadId = asText(meta.id);
  const parentId = asText(meta.parent_thread_id ?? spawn?.parent_thread_id);
  const rootId = threadId && meta.session_id !== threadId ? asText(meta.session_id) : undefined;
  const ownerId = rootId ?? parentId;

  let role = ownerId ? (roleInName(meta.agent_path ?? spawn?.agent_path) ?? CHILD_ROLE) : ROOT_ROLE;
  if (meta.source?.subagent === "review") role = "review";
  else if (!isRootThread(meta) && !spawn) role = "internal";
  return {
    threadId,
    ownerId,
    originId: asText(meta.forked_from_id) ?? parentId,
    inherits: Boolean(meta.forked_from_id || meta.history_base),
    role,
    startedAt: timeOf(row.timestamp) || timeOf(meta.timestamp),
    cwd: asText(meta.cwd),
  };
}

/** The role at the end of a task name, which ends an agent path or is a message's first line. */
export function roleInName(text: unknown): string | undefined {
  const name = /^(?:[\w/]*\/)?tx_[a-z0-9]+_\d_([a-z_]+)/.exec(asText(text) ?? "")?.[1];
  return ROLES.find((role) => role === name);
}

/** Undefined when the file has no header or cannot be read. */
export function readHeader(path: string): Header | undefined {
  const row = readMetaRow(path);
  return row && toHeader(row);
}
