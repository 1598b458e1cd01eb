import { basename } from "node:path";
import { threadIdInName } from "../codex/transcript/files.ts";
import { readLines } from "../codex/transcript/forward.ts";
import { rowKind } from "../codex/transcript/row-kind.ts";
import {
  asText,
  parseRow,
  type TokenCount,
  type TurnContext,
  timeOf,
  toUsage,
  type UsageRecord,
} from "../codex/transcript/rows.ts";
import { lineText } from "../system/lines.ts";
import type { Count, CountReader } from "./counts.ts";
import { readHeader } from "./header.ts";
import type { Keyer } from "./keys.ts";

/** Looks among the files for the threads that older forks were made from. */
export function createCountReader(list: () => Iterable<string>, key: Keyer): CountReader {
  let paths: Map<string | undefined, string[]> | undefined;
  // Siblings are neighbours on disk, and would each read their parent again.
  let last: { threadId: string; counts: Count[] | undefined } | undefined;
  const forksOf = new Map<string, Map<string, Count[]>>();

  function countsIn(threadId: string): Count[] | undefined {
    paths ??= filesByThread(list());
    const found = (paths.get(threadId) ?? []).map((path) => readCounts(path, key));
    return found.some(Boolean) ? found.flatMap((counts) => counts ?? []) : undefined;
  }

  return ({ originId, threadId = "", inherits }) => {
    if (!originId) return { counts: [], isGone: false };
    if (last?.threadId !== originId) last = { threadId: originId, counts: countsIn(originId) };
    if (last.counts || !inherits) return { counts: last.counts ?? [], isGone: !last.counts };
    const forks = forksOf.get(originId) ?? new Map<string, Count[]>();
    const counts = [...forks].flatMap(([id, own]) => (id === threadId ? [] : own));
    forksOf.set(originId, forks.set(threadId, countsIn(threadId) ?? []));
    return { counts, isGone: true };
  };
}

/** Oldest first. Each revert gives a thread a further file. */
function filesByThread(paths: Iterable<string>): Map<string | undefined, string[]> {
  const files = new Map<string | undefined, string[]>();
  for (const path of [...paths].sort((a, b) => (basename(a) < basename(b) ? -1 : 1))) {
    const id = threadIdInName(path) ?? readHeader(path)?.threadId;
    files.set(id, [...(files.get(id) ?? []), path]);
  }
  return files;
}

const KINDS = ["token_count", "token_usage_record", "turn_context", "task_started"];

function readCounts(path: string, key: Keyer): Count[] | undefined {
  const counts: Count[] = [];
  let turn = 0;
  try {
    readLines(path, (line) => {
      const kind = rowKind(line);
      if (!KINDS.includes(kind)) return;
      const row = parseRow<TokenCount & TurnContext & UsageRecord>(lineText(line));
      const isRecord = kind === "token_usage_record";
      const total = toUsage(isRecord ? row?.payload?.usage : row?.payload?.info?.total_token_usage);
      const turnId = asText(row?.payload?.turn_id);
      if (turnId) turn = key(turnId);
      if (total)
        counts.push({ at: timeOf(row?.timestamp), turn, total, last: undefined, isRecord });
    });
    return counts;
  } catch {
    return undefined;
  }
}
