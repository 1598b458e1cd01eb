import { type Budget, type Standing, standingOf, threadBaseAfter } from "../domain/budget.ts";
import { dollars } from "../report/format.ts";
import { readBudget, releaseBudget, saveBudget } from "../store/budgets.ts";
import type { Store } from "../store/store.ts";
import { tellOnce } from "../store/told.ts";
import type { Context } from "./context.ts";
import { PRICED_LIKE, readThreadSpend } from "./spend.ts";

// The one count behind `limits`, which the hooks and the launchers share through the store.

/** Begins the count for work that the user has set going. It returns a line for a renewed limit. */
export async function openBudget(
  context: Context,
  sessionId: string,
  work: Pick<Budget, "at" | "turnId" | "launcher">,
  mayRenew = true,
): Promise<string | undefined> {
  const { store, config } = context;
  const { earlierUsd: turnBase } = await readThreadSpend(context, sessionId, work.at);
  const before = readBudget(store, sessionId)?.threadBase ?? 0;
  const threadBase = mayRenew ? threadBaseAfter(config.limits, before, turnBase) : before;
  saveBudget(store, sessionId, { ...work, turnBase, threadBase });
  if (work.launcher) releaseAtExit(store, sessionId);
  if (threadBase <= before) return undefined;
  const stop = dollars(threadBase + (config.limits.threadUsd ?? 0));
  return `TokenX: this thread has cost ${dollars(turnBase)}, which used up limits.threadUsd. Your prompt lets it go on to ${stop}.`;
}

const launched = new Set<string>();

/** Another process may get this one's id, and the hooks would then never renew the count. */
function releaseAtExit(store: Store, sessionId: string): void {
  if (launched.size === 0) {
    process.once("exit", () => {
      try {
        for (const id of launched) releaseBudget(store, id);
      } catch {
        // A launcher that has gone holds no budget, unless its id is used again.
      }
    });
  }
  launched.add(sessionId);
}

export interface BudgetCheck {
  budget: Budget;
  standing: Standing;
  unpricedModel: string | undefined;
}

/** Undefined where no limit is set, or none was when the work began. */
export async function checkBudget(
  context: Context,
  sessionId: string,
): Promise<BudgetCheck | undefined> {
  const budget = readBudget(context.store, sessionId);
  if (!budget) return undefined;
  const spend = await readThreadSpend(context, sessionId, budget.at);
  const standing = standingOf(context.config.limits, budget, spend);
  return standing && { budget, standing, unpricedModel: spend.unpricedModel };
}

/** True for the first to ask, for each agent and each prompt. The root has no `agentId`. */
export const isFirstToTell = (
  { store }: Context,
  sessionId: string,
  { budget, standing }: BudgetCheck,
  agentId?: string,
): boolean =>
  tellOnce(store, sessionId, `${standing.level} ${budget.at} ${agentId ? store.key(agentId) : ""}`);

export const WRAP_UP =
  "TokenX: this work is close to the user's spending limit, where it will be stopped. Wrap up now: start nothing new, leave the files in a working state, and answer with what is done and what remains. This holds until the next prompt.";

export const nearNotice = ({ scope, spentUsd, stopUsd }: Standing): string =>
  `TokenX: this ${scope} has cost ${dollars(spentUsd)} and stops at ${dollars(stopUsd)}, so the model is told to wrap up.`;

/** `goOn` opens a sentence, as in `Say "continue"`. */
export const reachedNotice = (
  { scope, spentUsd, limitUsd }: Standing,
  outcome: string,
  goOn: string,
): string =>
  `TokenX: this ${scope} has cost ${dollars(spentUsd)} and reached limits.${scope}Usd, so ${outcome}. ${goOn} to allow ${dollars(limitUsd)} more.`;

/** Once a thread. */
export const unpricedNotice = (
  { store }: Context,
  sessionId: string,
  model: string | undefined,
): string | undefined =>
  model && tellOnce(store, sessionId, "unpriced")
    ? `TokenX has no price for ${model}, so your limits count it like ${PRICED_LIKE}. To correct that, add it under "prices" in TokenX's config.`
    : undefined;

export const UNCOUNTED =
  "TokenX cannot apply your limits here, because Codex records no cost for an ephemeral thread. `tokenx codex` and `tokenx app-server` can.";
