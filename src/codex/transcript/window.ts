import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** A transcript's first row. */
export interface ThreadMeta {
  id: string;
  cwd: string;
  model_provider?: string;
  agent_path?: string;
  /** True for a `/side` chat. */
  attached_thread?: boolean;
  forked_from_id?: string;
  history_base?: { thread_id: string; end_ordinal_exclusive: number } | null;
  source?: string | { subagent?: string | { thread_spawn?: unknown } };
}

const WINDOW_BYTES = 128 * 1024;

export function readThreadMeta(path: string | null | undefined): ThreadMeta | undefined {
  // The row holds the base instructions, which a user can make long.
  for (const size of [WINDOW_BYTES, 32 * WINDOW_BYTES]) {
    const head = readWindow(path, "head", size);
    const end = head.indexOf("\n");
    if (end >= 0 || head.length < size) {
      return parseRow(head.subarray(0, end < 0 ? undefined : end))?.payload;
    }
  }
  return undefined;
}

export const isRootThread = ({ source }: ThreadMeta): boolean =>
  typeof source !== "object" || source.subagent === undefined;

export const isSpawnedThread = ({ source }: ThreadMeta): boolean =>
  typeof source === "object" &&
  typeof source.subagent === "object" &&
  "thread_spawn" in source.subagent;

/** The effort of the thread's latest turn, which no hook event carries. */
export function readEffort(path: string | null | undefined): string | undefined {
  return lastRow(path, ["turn_context"])?.payload?.effort ?? undefined;
}

/** Codex fires no hook for a child that fails or is interrupted, but its transcript tells. */
export function hasTurnEnded(path: string): boolean {
  const type = lastRow(path, ["task_started", "task_complete", "turn_aborted"])?.payload?.type;
  return type === "task_complete" || type === "turn_aborted";
}

export interface Row {
  timestamp?: string;
  ordinal?: number;
  payload?: ThreadMeta & {
    type?: string;
    effort?: string | null;
    info?: { last_token_usage?: { input_tokens: number; total_tokens: number } } | null;
  };
}

export function lastRow(path: string | null | undefined, types: string[]): Row | undefined {
  const tail = readWindow(path, "tail", WINDOW_BYTES);
  // Quotes inside a string are escaped, so text cannot pose as a row's type.
  const at = Math.max(...types.map((type) => tail.lastIndexOf(`"type":"${type}"`)));
  if (at < 0) return undefined;
  const end = tail.indexOf("\n", at);
  const line = tail.subarray(tail.lastIndexOf("\n", at) + 1, end < 0 ? undefined : end);
  return parseRow(line);
}

export function parseRow(line: Buffer): Row | undefined {
  try {
    return JSON.parse(line.toString());
  } catch {
    return undefined;
  }
}

/** Empty when there is no transcript, as in an ephemeral thread. */
function readWindow(path: string | null | undefined, end: "head" | "tail", size: number): Buffer {
  let file: number | undefined;
  try {
    file = openSync(path ?? "", "r");
    const start = end === "head" ? 0 : Math.max(0, fstatSync(file).size - size);
    const buffer = Buffer.allocUnsafe(size);
    return buffer.subarray(0, readSync(file, buffer, 0, size, start));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
