import { NO_USAGE, type TokenUsage } from "../domain/usage.ts";
import type { Header } from "./header.ts";

/** A `token_count` event: the thread's running totals, all that older transcripts have. */
export interface Count {
  at: number;
  /** The key of the turn's id, or 0. */
  turn: number;
  total: TokenUsage;
  last: TokenUsage | undefined;
}

/** Gives a thread's counts, or undefined when its transcript is gone. */
export type CountReader = (threadId: string) => Count[] | undefined;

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
    const origin = header.originId ? countsOf(header.originId) : [];
    const inherited = origin?.filter(({ at }) => at <= header.startedAt) ?? [];
    this.orphaned = !origin && header.inherits;
    this.inheritedTotal = inherited.at(-1)?.total;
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
  private signature({ total, turn }: Count): string {
    const scope = this.header.inherits ? "" : turn;
    return `${total.inputTokens} ${total.cachedInputTokens} ${total.outputTokens} ${scope}`;
  }
}

export const sameUsage = (a: TokenUsage, b: TokenUsage): boolean =>
  FIELDS.every((field) => a[field] === b[field]);

function growth({ total, last }: Count, previous = NO_USAGE): TokenUsage {
  // Older releases started the totals again after a resume or a full context window.
  const restarted = FIELDS.some((field) => total[field] < previous[field]);
  if (restarted || (last && sameUsage(total, last))) return last ?? total;
  const usage = { ...total };
  for (const field of FIELDS) usage[field] -= previous[field];
  return usage;
}
