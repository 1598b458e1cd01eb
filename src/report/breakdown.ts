import { type Bill, billFor, type PriceOverrides } from "../domain/prices.ts";
import { entryOf } from "./groups.ts";
import { dayOf } from "./period.ts";
import { costliestFirst, newSum, rounded, Sum, withoutSwitch } from "./spend.ts";
import type { JoinedTurn, TurnPart } from "./turns.ts";
import type { Spend, UsageReport } from "./types.ts";

export const NO_ROUTE = "unrouted";

type Sections = "totals" | "overhead" | "switches" | "byDay" | "byModel" | "byRoute" | "byRole";

/** Sums spend along every line but the thread. */
export class Breakdown {
  private readonly totals = new Sum();
  private readonly overhead = new Sum();
  private readonly days = new Map<string, { sum: Sum; models: Map<string, number> }>();
  private readonly models = new Map<string, Sum>();
  private readonly routes = new Map<string, Sum>();
  private readonly roles = new Map<string, Sum>();
  private switches = 0;
  private switchUsd = 0;

  constructor(private readonly prices: PriceOverrides) {}

  add(turn: JoinedTurn, { span, role, transcript }: TurnPart, bill: Bill | undefined): void {
    const day = entryOf(this.days, dayOf(span.at), newDay);
    day.sum.add(span, bill);
    if (bill) day.models.set(span.model, (day.models.get(span.model) ?? 0) + bill.usd);
    this.totals.add(span, bill);
    if (!transcript) this.overhead.add(span, bill);
    entryOf(this.models, span.model, newSum).add(span, bill);
    entryOf(this.routes, turn.decision?.route ?? NO_ROUTE, newSum).add(span, bill);
    entryOf(this.roles, role, newSum).add(span, bill);
    if (!span.switched) return;
    this.switches++;
    const warm = billFor(span.model, withoutSwitch(span), span, this.prices);
    this.switchUsd += (bill?.usd ?? 0) - (warm?.usd ?? 0);
  }

  result(): Pick<UsageReport, Sections> {
    const byDay = Array.from(this.days, ([day, { sum, models }]) => ({
      day,
      ...sum.toSpend(),
      costUsdByModel: Object.fromEntries(Array.from(models, ([name, usd]) => [name, rounded(usd)])),
    }));
    return {
      totals: this.totals.toSpend(),
      overhead: this.overhead.toSpend(),
      switches: { count: this.switches, costUsd: rounded(this.switchUsd) },
      byDay: byDay.sort((a, b) => (a.day < b.day ? -1 : 1)),
      byModel: ranked(this.models, (model) => ({ model })),
      byRoute: ranked(this.routes, (route) => ({ route })),
      byRole: ranked(this.roles, (role) => ({ role })),
    };
  }
}

const newDay = () => ({ sum: new Sum(), models: new Map<string, number>() });

const ranked = <Label>(sums: Map<string, Sum>, label: (name: string) => Label): (Label & Spend)[] =>
  Array.from(sums, ([name, sum]) => ({ ...label(name), ...sum.toSpend() })).sort(costliestFirst);
