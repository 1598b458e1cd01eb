import type { TranscriptUsage } from "../codex/usage/scan.ts";
import type { Span } from "../codex/usage/spans.ts";

/** Raise it when the layout below changes, or the way that transcripts are counted. */
export const INDEX_FORMAT = 1;

export type TranscriptFacts = Omit<TranscriptUsage, "spans">;

const FACTS = 7;
const SPAN = 16;

/** `codes` grows as new ones are met. */
export function pack(usage: TranscriptUsage, codes: string[]): Float64Array {
  const code = (text: string): number => {
    const position = codes.indexOf(text);
    return position < 0 ? codes.push(text) - 1 : position;
  };
  const { thread, owner, role, startedAt, damagedRows, unknownRows, orphaned, spans } = usage;
  const numbers = new Float64Array(FACTS + spans.length * SPAN);
  numbers.set([thread, owner, code(role), startedAt, damagedRows, unknownRows, Number(orphaned)]);
  for (const [index, span] of spans.entries()) {
    const row = [
      span.at,
      span.turn,
      span.rootTurn,
      span.turnAt,
      code(span.model),
      code(span.effort),
      code(span.tier),
      Number(span.longContext),
      span.requests,
      Number(span.switched),
      span.reusableTokens,
      span.missedTokens,
      span.inputTokens,
      span.cachedInputTokens,
      span.cacheWriteTokens,
      span.outputTokens,
    ];
    numbers.set(row, FACTS + index * SPAN);
  }
  return numbers;
}

export function unpackFacts(numbers: Float64Array, codes: string[]): TranscriptFacts {
  let at = 0;
  const next = (): number => numbers[at++] ?? 0;
  return {
    thread: next(),
    owner: next(),
    role: codes[next()] ?? "",
    startedAt: next(),
    damagedRows: next(),
    unknownRows: next(),
    orphaned: next() === 1,
  };
}

export function unpackSpans(numbers: Float64Array, codes: string[]): Span[] {
  let at = FACTS;
  const next = (): number => numbers[at++] ?? 0;
  const spans: Span[] = [];
  while (at < numbers.length) {
    spans.push({
      at: next(),
      turn: next(),
      rootTurn: next(),
      turnAt: next(),
      model: codes[next()] ?? "",
      effort: codes[next()] ?? "",
      tier: codes[next()] ?? "",
      longContext: next() === 1,
      requests: next(),
      switched: next() === 1,
      reusableTokens: next(),
      missedTokens: next(),
      inputTokens: next(),
      cachedInputTokens: next(),
      cacheWriteTokens: next(),
      outputTokens: next(),
    });
  }
  return spans;
}
