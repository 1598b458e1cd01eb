import type { TokenUsage } from "../domain/usage.ts";
import { type Count, type CountDecoder, goesOnFrom, sameUsage, startsAgain } from "./counts.ts";
import type { ModelRequest } from "./spans.ts";

/** The part of a tally's state that running totals need. */
export interface CountState {
  total?: TokenUsage | undefined;
  /** Copies of an origin's counts come only at the start. */
  mayBeCopy: boolean;
  orphaned: boolean;
}

/** A turn's `token_count` events, which stand only if it turns out to have no usage record. */
export class PendingCounts {
  private readonly counts: Pending[] = [];
  // Where in those the totals began again. What follows may be a review's, so it is held past its turn.
  private readonly restarts: { position: number; total: TokenUsage }[] = [];
  private held = 0;

  constructor(private readonly requestOf: (count: Count) => ModelRequest) {}

  get isEmpty(): boolean {
    return this.counts.length === 0;
  }

  add(count: Count, state: CountState): void {
    const previous = this.totalsBefore(count, state.total);
    state.total = count.total;
    // Codex repeats the totals whenever the rate limits change.
    if (previous && sameUsage(count.total, previous)) return;
    if (previous?.inputTokens && startsAgain(count, previous)) {
      this.restarts.push({ position: this.counts.length, total: previous });
    }
    this.counts.push({ count, previous, request: this.requestOf(count) });
  }

  /** At a turn's end. Returns true if later totals may still show these to be a review's. */
  hold(): boolean {
    if (this.restarts.length > 0) this.held = this.counts.length;
    return this.restarts.length > 0;
  }

  /** Keeps only what earlier turns left. */
  dropTurn(): void {
    this.counts.length = this.held;
  }

  clear(): void {
    this.counts.length = this.restarts.length = this.held = 0;
  }

  /** Those that are the thread's own, each with what it added to the totals. */
  *requests(decoder: CountDecoder, state: CountState): Generator<ModelRequest> {
    for (const { count, previous, request } of this.counts) {
      // With earlier totals in hand, the copies were already known by their turn ids.
      state.orphaned ||= decoder.orphaned && !previous;
      state.mayBeCopy &&= decoder.isCopy(count);
      if (state.mayBeCopy) continue;
      const usage = decoder.usageOf(count, previous);
      if (usage.inputTokens + usage.outputTokens === 0) continue;
      yield { ...request, usage, contextTokens: (count.last ?? usage).inputTokens };
    }
  }

  /** Older releases put a review's own totals among its parent's, which then go on where they were. */
  private totalsBefore(count: Count, total: TokenUsage | undefined): TokenUsage | undefined {
    if (!total || goesOnFrom(count, total)) return total;
    const index = this.restarts.findLastIndex((restart) => goesOnFrom(count, restart.total));
    const [restart] = index < 0 ? [] : this.restarts.splice(index);
    if (!restart) return total;
    this.counts.length = restart.position;
    this.held = Math.min(this.held, restart.position);
    return restart.total;
  }
}

interface Pending {
  count: Count;
  previous: TokenUsage | undefined;
  request: ModelRequest;
}
