import type { Config } from "../../config/schema.ts";
import { CACHE_LIFETIME_MS, costUsd, type Price, priceOf } from "../../domain/prices.ts";
import { MAX_WAIT_MS } from "../waiting.ts";
import { COMPACTION, compactionPays, MAX_HAND_BACK_TOKENS } from "./compaction.ts";
import { type ContextHistory, EMPTY_HISTORY, historyAfter } from "./history.ts";

// Plays a recorded thread again under a policy. Each request keeps its growth and its output, so
// this measures cost, not quality. docs/savings.md states the rules.

export interface RecordedRequest {
  /** Since the request before it. */
  gapMs: number;
  input: number;
  cached: number;
  output: number;
  onlyPolls: boolean;
  followsCompaction: boolean;
}

export interface RecordedThread<Turn> {
  fixedTokens: number;
  turns: (Turn & { requests: RecordedRequest[] })[];
}

export interface ReplayPolicy<Turn> {
  /** Every model that the policy names has a price in it. */
  config: Config;
  /** The turn's model and, if it may outgrow that one, which takes over after how many requests. */
  modelFor(turn: Turn, history: ContextHistory, now: number): TurnModel;
  switchTokens: number;
  limitTokens?: number | undefined;
  compactsBetweenTurns?: boolean;
  waitsFree?: boolean;
  /** Scales the rereading after a compaction, to show how much the result leans on it. */
  rereading?: number;
}

export interface TurnModel {
  model: string;
  takeover?: { model: string; afterRequests: number } | undefined;
}

/** A recorded compaction is repeated only where the replayed context is this much larger. */
const WORTH_COMPACTING = 1.25;
/** The frame and the file names around a handed-back answer. */
const HAND_BACK_FRAME_TOKENS = 100;

/** Dollars for each turn of the thread. */
export function replayThread<Turn>(
  { fixedTokens, turns }: RecordedThread<Turn>,
  policy: ReplayPolicy<Turn>,
): number[] {
  const thread = new ReplayedThread(fixedTokens, policy);
  return turns.map((turn) => thread.playTurn(turn, turn.requests));
}

class ReplayedThread<Turn> {
  /** All that the policy gets to see. */
  private history = EMPTY_HISTORY;
  /** What each model's cache really holds, and when it was last used. */
  private caches = new Map<string, { tokens: number; at: number }>();
  private model = "";
  private tokens = 0;
  private turns = 0;
  private now = 0;
  private usd = 0;
  private recordedInput = 0;
  private lastPaidPoll = -Infinity;
  private handBackTokens = 0;
  private mustReread = false;

  constructor(
    private readonly fixedTokens: number,
    private readonly policy: ReplayPolicy<Turn>,
  ) {}

  playTurn(turn: Turn, requests: RecordedRequest[]): number {
    const { modelFor, config, compactsBetweenTurns } = this.policy;
    this.usd = 0;
    const { model, takeover } = modelFor(turn, this.history, this.now + (requests[0]?.gapMs ?? 0));
    this.turns++;
    for (const [index, request] of requests.entries()) {
      // A takeover cancels the request that the first model had begun.
      if (index === takeover?.afterRequests) this.bill(this.tokens, this.seen, 0);
      this.playRequest(
        request,
        takeover && index >= takeover.afterRequests ? takeover.model : model,
      );
    }
    // The output includes reasoning, so this overstates the answer.
    this.handBackTokens = (requests.at(-1)?.output ?? 0) + HAND_BACK_FRAME_TOKENS;
    const { history, handBackTokens, now } = this;
    if (compactsBetweenTurns && compactionPays({ history, config, handBackTokens, now }))
      this.compact();
    return this.usd;
  }

  private playRequest(request: RecordedRequest, model: string): void {
    const { limitTokens = Infinity, waitsFree } = this.policy;
    this.now += request.gapMs;
    const before = this.tokens;
    const miss = this.followRecord(request, model);
    const growth = Math.max(0, this.tokens - before);
    if (this.tokens > limitTokens && this.history.tokens > 0) this.compact();
    if (model !== this.model) this.switchTo(model);

    const isHeld = waitsFree && request.onlyPolls && this.now - this.lastPaidPoll < MAX_WAIT_MS;
    if (isHeld && !this.mustReread) {
      // The poll is never sent, so the next request pays for whatever the cache has lost.
      this.bill(growth, 0, 0);
      this.caches.set(model, { tokens: this.seen + growth, at: this.now });
      return;
    }
    if (request.onlyPolls) this.lastPaidPoll = this.now;
    this.send(Math.max(0, this.seen - miss), request.output);
    if (this.mustReread) this.reread();
  }

  /** Grows the context and empties the caches as the record did. Returns a smaller miss's tokens. */
  private followRecord(
    { input, cached, followsCompaction }: RecordedRequest,
    model: string,
  ): number {
    const before = this.recordedInput;
    this.recordedInput = input;
    if (!before || followsCompaction) {
      if (before && this.tokens <= WORTH_COMPACTING * input) return 0;
      this.model ||= model;
      this.tokens = input;
      this.caches = new Map([[this.model, { tokens: cached, at: this.now }]]);
      if (before) this.noteCompaction();
      return 0;
    }
    this.tokens = input >= before ? this.tokens + input - before : (this.tokens * input) / before;
    const miss = Math.max(0, Math.min(before, input) - cached);
    if (miss <= input / 2) return miss;
    for (const cache of this.caches.values()) cache.tokens = Math.min(cache.tokens, cached);
    return 0;
  }

  private switchTo(model: string): void {
    if (this.now - (this.caches.get(model)?.at ?? 0) > CACHE_LIFETIME_MS) this.caches.delete(model);
    this.tokens += this.policy.switchTokens;
    this.model = model;
  }

  private compact(): void {
    this.bill(this.tokens, this.seen, COMPACTION.writtenTokens);
    const handBack = Math.min(this.handBackTokens, MAX_HAND_BACK_TOKENS);
    this.tokens = this.fixedTokens + COMPACTION.summaryTokens + handBack;
    this.caches = new Map([[this.model, { tokens: COMPACTION.cachedTokens, at: this.now }]]);
    this.noteCompaction();
    this.mustReread = true;
  }

  private reread(): void {
    const scale = this.policy.rereading ?? 1;
    const requests = COMPACTION.rereadRequests * scale;
    const growth = COMPACTION.rereadTokens * scale;
    const middle = this.tokens + growth / 2;
    const step = growth / requests;
    this.bill(middle + step / 2, middle - step / 2, COMPACTION.rereadOutput, requests);
    this.tokens += growth;
    this.caches.set(this.model, { tokens: this.tokens, at: this.now });
    this.history = { ...this.history, tokens: this.tokens };
    this.mustReread = false;
  }

  private send(cached: number, output: number): void {
    const { model, tokens, now: at } = this;
    this.bill(tokens, cached, output);
    this.caches.set(model, { tokens, at });
    this.history = historyAfter(this.history, {
      inputTokens: tokens,
      cachedInputTokens: cached,
      cacheWriteTokens: 0,
      outputTokens: output,
      pair: { model, effort: "" },
      turnId: String(this.turns),
      at,
    });
  }

  private noteCompaction(): void {
    this.history = historyAfter(this.history, { compactedTo: this.tokens, at: this.now });
  }

  private get seen(): number {
    return Math.min(this.caches.get(this.model)?.tokens ?? 0, this.tokens);
  }

  private get price(): Price {
    return priceOf(this.model, this.policy.config.prices) as Price;
  }

  private bill(
    inputTokens: number,
    cachedInputTokens: number,
    outputTokens: number,
    times = 1,
  ): void {
    const usage = { inputTokens, cachedInputTokens, cacheWriteTokens: 0, outputTokens };
    this.usd += times * costUsd(this.price, usage);
  }
}
