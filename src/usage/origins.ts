import { lineText, readLines } from "../codex/transcript/lines.ts";
import { rowKind } from "../codex/transcript/row-kind.ts";
import {
  asText,
  parseRow,
  type TokenCount,
  type TurnContext,
  timeOf,
  toUsage,
} from "../codex/transcript/rows.ts";
import type { Count, CountReader } from "./counts.ts";
import type { TranscriptFile } from "./files.ts";
import { readHeader } from "./header.ts";

/** Looks among the files for the threads that older forks were made from. */
export function createCountReader(files: TranscriptFile[]): CountReader {
  let paths: Map<string | undefined, string> | undefined;
  // Siblings are neighbours on disk, and would each read their parent again.
  let last: { threadId: string; counts: Count[] | undefined } | undefined;
  return (threadId) => {
    paths ??= new Map(
      files.map(({ path, threadId }) => [threadId ?? readHeader(path)?.threadId, path] as const),
    );
    const path = paths.get(threadId);
    if (last?.threadId !== threadId)
      last = { threadId, counts: path ? readCounts(path) : undefined };
    return last.counts;
  };
}

function readCounts(path: string): Count[] | undefined {
  const counts: Count[] = [];
  let turnId: string | undefined;
  try {
    readLines(path, (line) => {
      const kind = rowKind(line);
      if (kind !== "token_count" && kind !== "turn_context" && kind !== "task_started") return;
      const row = parseRow<TokenCount & TurnContext>(lineText(line));
      const total = toUsage(row?.payload?.info?.total_token_usage);
      turnId = asText(row?.payload?.turn_id) ?? turnId;
      if (total) counts.push({ at: timeOf(row?.timestamp), turnId, total, last: undefined });
      return false;
    });
    return counts;
  } catch {
    return undefined;
  }
}
