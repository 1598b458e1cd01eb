import { readLines } from "../codex/transcript/lines.ts";
import { errorCode } from "../domain/errors.ts";
import type { TranscriptFile } from "./files.ts";
import type { Keyer } from "./keys.ts";
import { createCountReader } from "./origins.ts";
import type { Span } from "./spans.ts";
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
  const originCounts = createCountReader(files);
  return ({ path, threadId }, { prompts } = {}) => {
    const tally = new Tally(key, originCounts, { threadId, prompts });
    let failure: string | undefined;
    try {
      readLines(path, (line) => tally.add(line));
    } catch (error) {
      failure = errorCode(error) === "Error" ? "bad compression" : errorCode(error);
    }
    const spans = tally.finish();
    const { header, damagedRows, unknownRows, orphaned } = tally;
    const usage: TranscriptUsage = {
      thread: key(header.threadId ?? threadId ?? path),
      owner: header.ownerId ? key(header.ownerId) : 0,
      role: header.role,
      startedAt: header.startedAt,
      damagedRows,
      unknownRows,
      orphaned,
      spans,
    };
    return { usage, prompts: tally.prompts, failure };
  };
}
