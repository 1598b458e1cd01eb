import { readLines } from "./lines.ts";
import { liveTranscripts, readAnyThreadMeta } from "./live.ts";
import { rowKind } from "./row-kind.ts";
import { lastRow, parseRow, type Row } from "./window.ts";

/** The thread's size, and the time of its last request: 0 if a compaction came after it. */
export function readContext(path: string | null | undefined): { tokens: number; at: number } {
  const row = path ? lastCount(path) : undefined;
  const last = row?.payload?.info?.last_token_usage;
  const at = last?.input_tokens ? Date.parse(row?.timestamp ?? "") : 0;
  return { tokens: last?.total_tokens ?? 0, at: at || 0 };
}

function lastCount(path: string): Row | undefined {
  const recent = lastRow(path, ["token_count"]);
  if (recent?.payload?.info) return recent;
  // Codex may name a file that it has since compressed.
  return searchHistory(path, Infinity) ?? searchHistory(`${path}.zst`, Infinity);
}

/** A fork or a reverted thread starts a new file, which goes on from a row of an earlier one. */
function searchHistory(path: string, endOrdinal: number): Row | undefined {
  const own = searchFile(path, endOrdinal);
  const base = own ? undefined : readAnyThreadMeta(path)?.history_base;
  if (!base || base.end_ordinal_exclusive >= endOrdinal) return own;
  const earlier = liveTranscripts().find((other) => other.includes(`${base.thread_id}.jsonl`));
  return earlier ? searchHistory(earlier, base.end_ordinal_exclusive) : undefined;
}

function searchFile(path: string, endOrdinal: number): Row | undefined {
  let found: Row | undefined;
  try {
    readLines(path, (line) => {
      if (rowKind(line) !== "token_count") return false;
      const row = parseRow(line.bytes.subarray(line.start, line.end));
      if (row?.payload?.info && (row.ordinal ?? 0) < endOrdinal) found = row;
      return false;
    });
  } catch {}
  return found;
}
