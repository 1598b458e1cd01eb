import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Caller } from "../../codex/mcp-meta.ts";
import { codexHome } from "../../system/paths.ts";

/** Whether the caller may change files in its sandbox unasked. */
export type Approval = "unasked" | "asked" | "unknown";

interface TurnContext {
  turn_id?: string;
  approval_policy?: string | { granular?: unknown };
}

/** A call's `_meta` lacks the approval policy, so it is read from the turn's transcript. */
export function approvalOf({ sessionId, turnId }: Pick<Caller, "sessionId" | "turnId">): Approval {
  try {
    for (const path of transcriptsOf(sessionId, join(codexHome(), "sessions"))) {
      const { turn_id, approval_policy: policy } = lastTurnContext(path) ?? {};
      if (turn_id !== turnId) continue;
      if (policy === "untrusted") return "asked";
      const isKnown =
        typeof policy === "object" ? policy.granular : policy && UNASKED.includes(policy);
      return isKnown ? "unasked" : "unknown";
    }
  } catch {
    // A transcript that cannot be read grants nothing.
  }
  return "unknown";
}

const UNASKED = ["never", "on-request", "on-failure"];

/** Newest first: Codex files a thread under the year, month and day that it began. */
function* transcriptsOf(threadId: string, folder: string): Generator<string> {
  for (const name of existsSync(folder) ? readdirSync(folder).sort().reverse() : []) {
    if (/^\d+$/.test(name)) yield* transcriptsOf(threadId, join(folder, name));
    else if (name.includes(threadId) && name.endsWith(".jsonl")) yield join(folder, name);
  }
}

const FIRST_WINDOW_BYTES = 128 * 1024;
const MAX_WINDOW_BYTES = 128 * 1024 * 1024;

// All that the turn has done so far lies after the row, so the window grows until it holds it.
function lastTurnContext(path: string): TurnContext | undefined {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    for (let window = FIRST_WINDOW_BYTES; window <= MAX_WINDOW_BYTES; window *= 4) {
      const tail = Buffer.alloc(Math.min(window, size));
      readSync(file, tail, 0, tail.length, size - tail.length);
      const context = lastContextIn(tail);
      if (context || window >= size) return context;
    }
    return undefined;
  } finally {
    closeSync(file);
  }
}

function lastContextIn(tail: Buffer): TurnContext | undefined {
  for (let end = tail.length; end > 0; ) {
    const at = tail.lastIndexOf('"type":"turn_context"', end);
    end = at < 0 ? -1 : tail.lastIndexOf("\n", at);
    if (end < 0) break;
    const row = JSON.parse(tail.toString("utf8", end, tail.indexOf("\n", at)));
    // A tool's structured result can hold the same words.
    if (row.type === "turn_context") return row.payload;
  }
  return undefined;
}
