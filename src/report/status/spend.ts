import { isOnAccount, type PlanAccount } from "../../codex/plan-account.ts";
import { billFor, type PriceOverrides } from "../../domain/prices.ts";
import { groupByRoot } from "../../usage/family.ts";
import { readHeader } from "../../usage/header.ts";
import { withoutControls } from "../format.ts";
import { rounded, Sum } from "../spend.ts";
import type { ChangedFile } from "./files.ts";
import { type RecentUsage, readRecentUsage } from "./recent-usage.ts";

export interface PeriodSpend {
  costUsd: number;
  unpricedTokens: number;
  threads: ThreadShare[];
}

/** A thread with its children. */
export interface ThreadShare {
  id: string | null;
  project: string | null;
  costUsd: number;
  /** Of all that the threads on this machine used in the period, from 0 to 1. */
  share: number;
}

/** What the account's threads have spent since each of the times. */
export function spendSince(
  starts: number[],
  files: ChangedFile[],
  account: PlanAccount,
  prices: PriceOverrides,
): PeriodSpend[] {
  const { usages, hide } = readRecentUsage(files, Math.min(...starts));
  const hidden = { ...account, ...hide(account) };
  const families = [...groupByRoot(usages, ({ spans }) => spans).values()];
  // A plan is charged in credits, which weigh some tiers otherwise than dollars do.
  const weightOf = (sum: Sum): number => (account.login ? sum.credits : sum.usd);

  return starts.map((since) => {
    const total = new Sum();
    const threads = families.map((family) => {
      const sum = new Sum();
      for (const { spans, begunBy } of family) {
        for (const span of spans) {
          if (span.at < since || !isOnAccount(hidden, begunBy, span.at)) continue;
          const bill = billFor(span.model, span, span, prices);
          sum.add(span, bill);
          total.add(span, bill);
        }
      }
      return { family, costUsd: rounded(sum.usd), weight: weightOf(sum) };
    });
    const top = threads.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight);
    return {
      costUsd: rounded(total.usd),
      unpricedTokens: total.unpricedTokens,
      threads: top.slice(0, TOP_THREADS).map(({ family, costUsd, weight }) => ({
        ...nameOf(family),
        costUsd,
        share: rounded(weight / weightOf(total)),
      })),
    };
  });
}

const TOP_THREADS = 3;

function nameOf(family: RecentUsage[]): Pick<ThreadShare, "id" | "project"> {
  const header = readHeader((family.find(({ owner }) => !owner) ?? family[0])?.path ?? "");
  const [id, project] = [
    header?.ownerId ?? header?.threadId,
    header?.cwd?.split(/[/\\]/).findLast(Boolean),
  ].map((text) => text && withoutControls(text));
  return { id: id ?? null, project: project ?? null };
}
