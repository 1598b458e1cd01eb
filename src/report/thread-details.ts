import type { Catalog } from "../domain/catalog.ts";
import type { ModelChoice } from "../domain/pairs.ts";
import { billFor, type PriceOverrides } from "../domain/prices.ts";
import { entryOf } from "./groups.ts";
import { includes, type Period } from "./period.ts";
import { isMismatch, withEffort } from "./routing.ts";
import { Sum } from "./spend.ts";
import type { JoinedTurn } from "./turns.ts";
import type { TurnReport } from "./types.ts";
import type { Replay } from "./what-if.ts";

export interface DetailOptions {
  period: Period;
  prices: PriceOverrides;
  catalog: Catalog;
  replay: Replay | undefined;
}

export const turnReports = (turns: JoinedTurn[], options: DetailOptions): TurnReport[] =>
  turns
    .map((turn, index) => ({ number: index + 1, ...turnDetails(turn, options) }))
    .filter(({ requests }) => requests > 0);

function turnDetails(
  turn: JoinedTurn,
  { period, prices, catalog, replay }: DetailOptions,
): Omit<TurnReport, "number"> {
  const total = new Sum();
  const agents = new Map<
    string,
    ModelChoice & { role: string; threadId: string | null; sum: Sum }
  >();
  for (const { span, role, transcript } of turn.parts) {
    if (!includes(period, span.at)) continue;
    const bill = billFor(span.model, span, span, prices);
    const pair = withEffort(span, catalog);
    const threadId = transcript?.file.threadId ?? null;
    const identity = `${transcript?.thread} ${role} ${pair.model} ${pair.effort}`;
    entryOf(agents, identity, () => ({ role, threadId, ...pair, sum: new Sum() })).sum.add(
      span,
      bill,
    );
    total.add(span, bill);
  }
  const { routed, leftOut } = replay?.of(turn) ?? {};
  return {
    startedAt: new Date(turn.at).toISOString(),
    route: turn.decision?.route ?? null,
    decided: turn.decision?.pair ?? null,
    ran: turn.ran ? withEffort(turn.ran, catalog) : null,
    mismatch: isMismatch(turn, catalog),
    ...(routed && !leftOut && { wouldRun: { route: routed.route, pair: routed.pair } }),
    ...total.toSpend(),
    agents: Array.from(agents.values(), ({ sum, ...agent }) => ({ ...agent, ...sum.toSpend() })),
  };
}
