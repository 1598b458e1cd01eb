import { NO_USAGE, type TokenUsage } from "../../domain/usage.ts";
import type { Header } from "./header.ts";
import type { Request } from "./spans.ts";

/** A `token_count` event: the thread's running totals, all that older transcripts have. */
export interface Count {
  at: number;
  turnId: string | undefined;
  total: TokenUsage;
  last: TokenUsage | undefined;
}

/** A count with the one before it, and the request that it would stand for. */
export interface CountedRequest {
  count: Count;
  previous: TokenUsage | undefined;
  request: Omit<Request, "usage">;
}

const FIELDS = Object.keys(NO_USAGE) as (keyof TokenUsage)[];

/**
 * The requests behind running totals, less those copied from the thread that this one came from.
 * `origin` holds that thread's counts.
 */
export function requestsFromCounts(
  counted: CountedRequest[],
  header: Header,
  origin: Count[],
): Request[] {
  const inherited = origin.filter(({ at }) => at <= header.startedAt);
  // A plain child starts from zero, and its first request can be as large as its parent's.
  const signature = ({ total, turnId }: Count): string =>
    `${total.inputTokens} ${total.cachedInputTokens} ${total.outputTokens} ${header.inherits ? "" : turnId}`;
  const copies = new Set(inherited.map(signature));
  const firstOwn = counted.findIndex(({ count }) => !copies.has(signature(count)));
  if (firstOwn < 0) return [];

  return counted.slice(firstOwn).flatMap(({ count, previous, request }) => {
    const opening = header.inherits ? (count.last ?? growth(count, inherited.at(-1)?.total)) : null;
    const usage = previous ? growth(count, previous) : (opening ?? count.total);
    if (usage.inputTokens + usage.outputTokens === 0) return [];
    return { ...request, usage, contextTokens: (count.last ?? usage).inputTokens };
  });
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
