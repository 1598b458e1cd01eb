import { isCompressed, threadIdInName } from "../codex/transcript/files.ts";
import { type LineVisitor, type ReadEnd, readLines } from "../codex/transcript/forward.ts";
import { canReadOn, type Place, placeAt } from "../codex/transcript/place.ts";
import { errorCode } from "../domain/errors.ts";
import { readHeader } from "./header.ts";
import type { Span } from "./spans.ts";
import { Tally, type TallyOptions, type TallyState } from "./tally.ts";

/** All that a report needs of one transcript: numbers and codes, with keys in place of ids. */
export interface TranscriptUsage {
  thread: number;
  /** The root or parent thread; 0 for a root. */
  owner: number;
  /** The thread that this one is a fork of, or 0. */
  origin: number;
  role: string;
  startedAt: number;
  damagedRows: number;
  unknownRows: number;
  /** A fork whose origin is gone, so that it may count the rows that it copied. */
  orphaned: boolean;
  spans: Span[];
}

/** With the usage at that place, it lets another process go on. It holds no id and no text. */
export interface Bookmark {
  place: Place;
  state: TallyState;
}

export type ScanOptions = Pick<TallyOptions, "key" | "countsOf" | "gauges" | "isGone">;

/** Reads one transcript's usage, each time from where it stopped. */
export class Scan {
  readonly tally: Tally;
  /** Why the file could not be read to its end. */
  failure: string | undefined;
  private end: ReadEnd = { offset: 0, halfWritten: false };

  constructor(
    readonly path: string,
    private readonly options: ScanOptions,
    saved?: Bookmark & Pick<TranscriptUsage, "role" | "spans">,
  ) {
    const header = saved && canReadOn(path, saved.place) ? readHeader(path) : undefined;
    const earlier = saved && header && { ...saved, header: { ...header, role: saved.role } };
    this.tally = new Tally({ ...options, threadId: threadIdInName(path), earlier });
    if (earlier) this.end.offset = earlier.place.offset;
  }

  get offset(): number {
    return this.end.offset;
  }

  /** Returns true if it stopped for the limit, which a compressed file cannot keep to. */
  read(maxBytes = Infinity): boolean {
    const { path, tally, offset: from } = this;
    const limit = isCompressed(path) ? Infinity : from + maxBytes;
    let stopped = false;
    try {
      const add: LineVisitor = (line, offset) => {
        tally.add(line);
        stopped = offset >= limit;
        return stopped;
      };
      this.end = readLines(path, add, from);
    } catch (error) {
      this.failure = errorCode(error) === "Error" ? "bad compression" : errorCode(error);
    }
    return stopped;
  }

  usage(): TranscriptUsage {
    const { key } = this.options;
    const { header, state } = this.tally;
    return {
      thread: key(header.threadId ?? threadIdInName(this.path) ?? this.path),
      owner: header.ownerId ? key(header.ownerId) : 0,
      origin: header.inherits && header.originId ? key(header.originId) : 0,
      role: header.role,
      startedAt: header.startedAt,
      damagedRows: state.damagedRows + Number(this.end.halfWritten),
      unknownRows: state.unknownRows,
      ...this.tally.result(),
    };
  }

  bookmark(): Bookmark | undefined {
    const state = this.failure ? undefined : this.tally.save();
    return state && { place: placeAt(this.path, this.offset), state };
  }
}
