import { effortRank } from "../domain/pairs.ts";
import { type Bill, billFor, isFastTier, type PriceOverrides } from "../domain/prices.ts";
import type { TokenUsage } from "../domain/usage.ts";
import { rounded, withCached } from "./spend.ts";
import type { ThreadGroup } from "./threads.ts";
import type { TurnPart } from "./turns.ts";
import type { Cause, CostlyTurn, UsageReport } from "./types.ts";

/** The part of a span's bill that each cause took. */
export type CauseBills = Record<Cause, Bill>;

export interface RankedTurn extends Pick<CostlyTurn, "number" | "requests"> {
  thread: ThreadGroup;
  at: number;
  bill: Bill;
}

export const NO_BILL: Bill = { usd: 0, credits: 0 };

const CAUSES: Cause[] = ["largeContexts", "cacheMisses", "polls", "children", "effort", "fast"];

const COSTLIEST_TURNS = 5;

export function causesOf(
  { span, transcript }: TurnPart,
  bill: Bill,
  prices: PriceOverrides,
): CauseBills {
  const whole = (applies: unknown): Bill => (applies ? bill : NO_BILL);
  const billOf = (usage: TokenUsage | undefined): Bill | undefined =>
    usage && billFor(span.model, usage, span, prices);
  const warm = billOf(span.resentTokens > 0 ? withCached(span, span.resentTokens) : undefined);
  return {
    largeContexts: whole(span.largeContext),
    // Only what a miss added: the cache would have charged for those tokens too.
    cacheMisses: warm
      ? { usd: bill.usd - warm.usd, credits: bill.credits - warm.credits }
      : NO_BILL,
    polls: billOf(span.polls) ?? NO_BILL,
    children: whole(transcript?.owner || transcript?.role === "review"),
    effort: whole(effortRank(span.effort) > effortRank("medium")),
    fast: whole(isFastTier(span.tier)),
  };
}

/** Where the money went: by cause, and by turn. */
export class Drain {
  readonly costliest: RankedTurn[] = [];
  private readonly causes = Object.fromEntries(
    CAUSES.map((cause) => [cause, { ...NO_BILL }]),
  ) as CauseBills;
  private readonly total = { ...NO_BILL };

  /** A plan's quota goes by credits, which weigh Fast more than dollars do. */
  constructor(private readonly wanted: keyof Bill) {}

  /** Another company's models take no credits. */
  get unit(): keyof Bill {
    return this.total.credits > 0 ? this.wanted : "usd";
  }

  add(bill: Bill, causes: CauseBills): void {
    addBill(this.total, bill);
    for (const cause of CAUSES)
      if (causes[cause] !== NO_BILL) addBill(this.causes[cause], causes[cause]);
  }

  addTurn(turn: RankedTurn): void {
    const { costliest, wanted } = this;
    const order = (a: Bill, b: Bill): number => b[wanted] - a[wanted] || b.usd - a.usd;
    if (order(turn.bill, costliest[COSTLIEST_TURNS - 1]?.bill ?? NO_BILL) >= 0) return;
    costliest.push(turn);
    costliest.sort((a, b) => order(a.bill, b.bill)).splice(COSTLIEST_TURNS);
  }

  figuresOf(bill: Bill): Pick<CostlyTurn, "costUsd" | "share"> {
    const share = bill[this.unit] / (this.total[this.unit] || 1);
    return { costUsd: rounded(bill.usd), share: rounded(share) };
  }

  result(): UsageReport["causes"] {
    const rows = CAUSES.map((cause) => [cause, this.figuresOf(this.causes[cause])]);
    return Object.fromEntries(rows);
  }
}

export function addBill(sum: Bill, { usd, credits }: Bill): void {
  sum.usd += usd;
  sum.credits += credits;
}
