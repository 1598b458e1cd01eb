import { lastRow, rowsFromEnd } from "./backward.ts";
import { earlierFileOf } from "./meta.ts";
import type { RowKind } from "./row-kind.ts";
import { asText } from "./rows.ts";

/** What the next prompt may point at. It is the user's text, so it is never stored. */
export interface LastWork {
  /** Of the last finished turn, after the plan that it proposed, if any. */
  answer: string;
  /** Edited in that turn and since, the latest first. */
  files: string[];
}

interface WorkFields {
  type?: string;
  error?: unknown;
  last_agent_message?: string | null;
  item?: { type?: string; status?: string; text?: string; changes?: object };
}

export function readLastWork(path: string): LastWork {
  const files = new Set<string>();
  let parts: (string | undefined)[] | undefined;
  const kinds: RowKind[] = ["task_started", "task_complete", "item_completed"];
  for (const { type, item, error, last_agent_message } of historyFromEnd<WorkFields>(path, kinds)) {
    if (type === "task_complete") parts = error ? undefined : [asText(last_agent_message)];
    else if (item?.type === "Plan") parts?.unshift(asText(item.text));
    else if (item?.type === "FileChange" && item.status === "completed") {
      for (const file of Object.keys(item.changes ?? {})) files.add(file);
    } else if (type === "task_started") {
      if (parts?.some(Boolean)) break;
      parts = undefined;
    }
  }
  return { answer: (parts ?? []).filter(Boolean).join("\n\n"), files: [...files] };
}

export function isRunning(path: string, turnId: string | undefined): boolean {
  const last = lastRow<{ type: string; turn_id?: string }>(path, [
    "task_started",
    "task_complete",
    "turn_aborted",
  ]);
  return last?.type === "task_started" && last.turn_id === turnId;
}

/** The texts that hooks, the client and the user gave the model, the latest first. */
export function* inputTextsFromEnd(path: string): Generator<string> {
  type Item = { role?: string; content?: { text?: string }[] };
  for (const { role, content } of historyFromEnd<Item>(path, ["response_item"])) {
    if (role === "assistant" || !Array.isArray(content)) continue;
    yield* content.flatMap(({ text }) => asText(text) ?? []);
  }
}

/** Payloads, last first, going on into the file that a fork or a revert started from. */
function* historyFromEnd<Payload>(
  path: string,
  kinds: RowKind[],
  endOrdinal = Infinity,
): Generator<Payload> {
  for (const [{ payload, ordinal = 0 }] of rowsFromEnd<Payload>(path, kinds)) {
    if (payload && ordinal < endOrdinal) yield payload;
  }
  const earlier = earlierFileOf(path, endOrdinal);
  if (earlier) yield* historyFromEnd(earlier.path, kinds, earlier.base.end_ordinal_exclusive);
}
