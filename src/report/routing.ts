import { type Catalog, findModel } from "../domain/catalog.ts";
import { formatPair, type ModelChoice } from "../domain/pairs.ts";
import { entryOf } from "./groups.ts";
import type { ThreadLedger } from "./ledger.ts";
import type { JoinedTurn } from "./turns.ts";
import type { RoutingSummary } from "./types.ts";

/** A transcript names no effort where the model's default was used. */
export const withEffort = ({ model, effort }: ModelChoice, catalog: Catalog): ModelChoice => ({
  model,
  effort: effort || findModel(catalog, model)?.defaultEffort,
});

export function isMismatch({ decision, ran }: JoinedTurn, catalog: Catalog): boolean {
  if (!decision || !ran) return false;
  const { model, effort = decision.pair.effort } = withEffort(ran, catalog);
  return model !== decision.pair.model || effort !== decision.pair.effort;
}

/** Counts what TokenX decided, what ran instead, and what it denied. */
export class RoutingCount {
  private turns = 0;
  private decidedTurns = 0;
  private readonly mismatches = new Map<string, RoutingSummary["mismatches"][number]>();
  private readonly denials = new Map<string, number>();

  constructor(private readonly catalog: Catalog) {}

  addTurn(turn: JoinedTurn): void {
    if (!turn.ran) return;
    this.turns++;
    if (!turn.decision) return;
    this.decidedTurns++;
    if (!isMismatch(turn, this.catalog)) return;
    const { pair, applied } = turn.decision;
    const [decided, ran] = [formatPair(pair), formatPair(withEffort(turn.ran, this.catalog))];
    const create = () => ({ decided, ran, applied, turns: 0 });
    entryOf(this.mismatches, `${decided} ${ran} ${applied}`, create).turns++;
  }

  addDenials({ denials }: ThreadLedger): void {
    for (const { code, count } of denials) {
      this.denials.set(code, (this.denials.get(code) ?? 0) + count);
    }
  }

  result(): RoutingSummary {
    const mismatches = [...this.mismatches.values()].sort((a, b) => b.turns - a.turns);
    return {
      turns: this.turns,
      decidedTurns: this.decidedTurns,
      mismatchedTurns: mismatches.reduce((sum, { turns }) => sum + turns, 0),
      mismatches,
      deniedSpawns: [...this.denials.values()].reduce((sum, count) => sum + count, 0),
      deniedByCode: Object.fromEntries(this.denials),
    };
  }
}
