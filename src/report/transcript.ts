import { encodeVarints, VarintReader } from "../store/varints.ts";
import type { TranscriptUsage } from "../usage/scan.ts";
import type { Span } from "../usage/spans.ts";

export interface TranscriptFile {
  path: string;
  name: string;
  bytes: number;
  changedAt: number;
  /** Changes with the content, and stays the same when Codex archives the file. */
  stamp: number;
  /** The thread id in the file's name. */
  threadId: string | undefined;
}

/** Raise it when the layout below changes, or the way that transcripts are counted. */
export const INDEX_FORMAT = 9;

/** An entry of the index. `codes` grows as new ones are met. */
export function pack(usage: TranscriptUsage, codes: string[]): Uint8Array {
  const code = (text: string): number => {
    const position = codes.indexOf(text);
    return position < 0 ? codes.push(text) - 1 : position;
  };
  const { thread, owner, origin, role, startedAt, damagedRows, unknownRows, orphaned } = usage;
  const numbers = [
    thread,
    owner,
    origin,
    code(role),
    startedAt,
    damagedRows,
    unknownRows,
    Number(orphaned),
  ];
  for (const span of usage.spans) {
    numbers.push(span.at, span.turn, span.rootTurn, span.turnAt);
    numbers.push(code(span.model), code(span.effort), code(span.tier), Number(span.longContext));
    numbers.push(span.requests, Number(span.switched), span.reusableTokens, span.missedTokens);
    numbers.push(
      span.inputTokens,
      span.cachedInputTokens,
      span.cacheWriteTokens,
      span.outputTokens,
      code(span.threadEffort ?? ""),
    );
    const { largeContext, resentTokens, polls } = span;
    numbers.push(Number(largeContext), resentTokens, Number(!!polls));
    if (polls)
      numbers.push(
        polls.inputTokens,
        polls.cachedInputTokens,
        polls.cacheWriteTokens,
        polls.outputTokens,
      );
  }
  return encodeVarints(numbers);
}

/** A transcript's usage, kept packed so that only one thread's spans are objects at a time. */
export class Transcript implements Omit<TranscriptUsage, "spans"> {
  readonly thread: number;
  readonly owner: number;
  readonly origin: number;
  readonly role: string;
  readonly startedAt: number;
  readonly damagedRows: number;
  readonly unknownRows: number;
  readonly orphaned: boolean;
  private readonly firstSpan: number;

  constructor(
    readonly file: TranscriptFile,
    private readonly packed: Uint8Array,
    private readonly codes: string[],
  ) {
    const reader = new VarintReader(packed);
    this.thread = reader.next();
    this.owner = reader.next();
    this.origin = reader.next();
    this.role = codes[reader.next()] ?? "";
    this.startedAt = reader.next();
    this.damagedRows = reader.next();
    this.unknownRows = reader.next();
    this.orphaned = reader.next() === 1;
    this.firstSpan = reader.position;
  }

  spans(): Span[] {
    const reader = new VarintReader(this.packed, this.firstSpan);
    const spans: Span[] = [];
    while (!reader.done) {
      spans.push({
        at: reader.next(),
        turn: reader.next(),
        rootTurn: reader.next(),
        turnAt: reader.next(),
        model: this.codes[reader.next()] ?? "",
        effort: this.codes[reader.next()] ?? "",
        tier: this.codes[reader.next()] ?? "",
        longContext: reader.next() === 1,
        requests: reader.next(),
        switched: reader.next() === 1,
        reusableTokens: reader.next(),
        missedTokens: reader.next(),
        inputTokens: reader.next(),
        cachedInputTokens: reader.next(),
        cacheWriteTokens: reader.next(),
        outputTokens: reader.next(),
        threadEffort: this.codes[reader.next()] || undefined,
        largeContext: reader.next() === 1,
        resentTokens: reader.next(),
        polls:
          reader.next() === 1
            ? {
                inputTokens: reader.next(),
                cachedInputTokens: reader.next(),
                cacheWriteTokens: reader.next(),
                outputTokens: reader.next(),
              }
            : undefined,
      });
    }
    return spans;
  }
}
