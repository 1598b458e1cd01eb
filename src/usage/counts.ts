import { NO_USAGE, type TokenUsage } from "../domain/usage.ts";
import type { Header } from "./header.ts";

/** A `token_count` event: the thread's running totals, all that older transcripts have. */
export interface Count {
  at: number;
  /** The key of the turn's id, or 0. */
  turn: number;
  total: TokenUsage;
  last: TokenUsage | undefined;
  /** A usage record instead, whose `total` is that of one request. */
  isRecord?: boolean;
}

/**
 * Gives the counts of the thread that this one came from. Where that is gone, it gives those of the
 * forks of it that were read earlier, since their copies have been counted.
 */
export type CountReader = (header: Header) => { counts: Count[]; isGone: boolean };

const FIELDS = Object.keys(NO_USAGE) as (keyof TokenUsage)[];

/** Turns running totals into usage, less what was copied from the thread that this one came from. */
export class CountDecoder {
  /** The origin is gone, so copied counts could not be told from the thread's own. */
  readonly orphaned: boolean;
  private readonly inheritedTotal: TokenUsage | undefined;
  private readonly copies: Set<string>;

  constructor(
    private readonly header: Header,
    countsOf: CountReader,
  ) {
    const { counts, isGone } = countsOf(header);
    const inherited = counts.filter(({ at }) => at <= header.startedAt);
    this.orphaned = isGone && header.inherits;
    this.inheritedTotal = isGone
      ? undefined
      : inherited.findLast((count) => !count.isRecord)?.total;
    this.copies = new Set(inherited.map((count) => this.signature(count)));
  }

  isCopy(count: Count): boolean {
    return this.copies.has(this.signature(count));
  }

  usageOf(count: Count, previous: TokenUsage | undefined): TokenUsage {
    if (previous) return growth(count, previous);
    return this.header.inherits ? (count.last ?? growth(count, this.inheritedTotal)) : count.total;
  }

  // A plain child starts from zero, and its first request can be as large as its parent's.
  private signature({ total, turn, isRecord }: Count): string {
    const scope = isRecord ? `record ${turn}` : this.header.inherits ? "" : turn;
    return `${total.inputTokens} ${total.cachedInputTokens} ${total.outputTokens} ${scope}`;
  }
}

export const sameUsage = (a: TokenUsage, b: TokenUsage): boolean =>
  FIELDS.every((field) => a[field] === b[field]);

/** Older releases started the totals again after a resume or a full context window, and for a review. */
export const startsAgain = ({ total, last }: Count, previous: TokenUsage): boolean =>
  FIELDS.some((field) => total[field] < previous[field]) || (!!last && sameUsage(total, last));

/** Whether the count repeats those totals, or is of the very next request after them. */
export const goesOnFrom = ({ total, last }: Count, earlier: TokenUsage): boolean =>
  sameUsage(total, earlier) ||
  (!!last && FIELDS.every((field) => total[field] - last[field] === earlier[field]));

function growth(count: Count, previous = NO_USAGE): TokenUsage {
  const { total, last } = count;
  if (startsAgain(count, previous)) return last ?? total;
  const usage = { ...total };
  for (const field of FIELDS) usage[field] -= previous[field];
  return usage;
}
