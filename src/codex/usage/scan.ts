import { errorCode } from "../../domain/errors.ts";
import { type Count, requestsFromCounts } from "./counts.ts";
import type { TranscriptFile } from "./files.ts";
import { readHeader } from "./header.ts";
import type { Keyer } from "./keys.ts";
import { lineText, readLines } from "./lines.ts";
import { rowKind } from "./row-kind.ts";
import { asText, parseRow, type TokenCount, type TurnContext, timeOf, toUsage } from "./rows.ts";
import { type Request, type Span, toSpans } from "./spans.ts";
import { Tally } from "./tally.ts";

/** All that a report needs of one transcript: numbers and codes, with keys in place of ids. */
export interface TranscriptUsage {
  thread: number;
  /** The root or parent thread; 0 for a root. */
  owner: number;
  role: string;
  startedAt: number;
  damagedRows: number;
  unknownRows: number;
  /** An older fork whose origin is gone, so that copied rows could not be told from its own. */
  orphaned: boolean;
  spans: Span[];
}

export interface Scan {
  usage: TranscriptUsage;
  /** The prompt that started each turn, by the turn's key. Empty unless asked for. */
  prompts: Map<number, string>;
  /** Why the file could not be read to its end. */
  failure: string | undefined;
}

export type Scanner = (file: TranscriptFile, options?: { prompts?: boolean }) => Scan;

/** `files` is where the origins of forks are looked for. */
export function createScanner(files: TranscriptFile[], key: Keyer): Scanner {
  const originCounts = countReader(files);
  return ({ path, threadId }, { prompts } = {}) => {
    const tally = new Tally(key, { threadId, prompts });
    let failure: string | undefined;
    try {
      readLines(path, (line) => tally.add(line));
    } catch (error) {
      failure = errorCode(error) === "Error" ? "bad compression" : errorCode(error);
    }
    const { header, recorded, counted, damagedRows, unknownRows } = tally;
    const origin = counted.length > 0 && header.originId ? originCounts(header.originId) : [];
    const fromCounts = requestsFromCounts(counted, header, origin ?? []);
    const requests =
      fromCounts.length > 0 ? fromCounts.concat(recorded).sort((a, b) => a.at - b.at) : recorded;
    const usage: TranscriptUsage = {
      thread: key(header.threadId ?? threadId ?? path),
      owner: header.ownerId ? key(header.ownerId) : 0,
      role: header.role,
      startedAt: header.startedAt,
      damagedRows,
      unknownRows,
      orphaned: !origin && header.inherits && !counted[0]?.previous,
      spans: toSpans(requests),
    };
    return { usage, prompts: prompts ? promptsOf(requests) : new Map(), failure };
  };
}

const promptsOf = (requests: Request[]): Map<number, string> =>
  new Map(
    requests.flatMap(({ turn }) => (turn.prompt === undefined ? [] : [[turn.key, turn.prompt]])),
  );

/** Gives a thread's running totals, or undefined when its transcript is gone. */
function countReader(files: TranscriptFile[]): (threadId: string) => Count[] | undefined {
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
