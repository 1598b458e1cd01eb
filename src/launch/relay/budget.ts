import { hasLimit } from "../../domain/budget.ts";
import { addUnrecorded, releaseBudget } from "../../store/budgets.ts";
import {
  checkBudget,
  isFirstToTell,
  nearNotice,
  openBudget,
  unpricedNotice,
  WRAP_UP,
} from "../../turn/budget.ts";
import type { Context } from "../../turn/context.ts";
import { chargeForRequest } from "../../turn/spend.ts";
import { pauseAfterCount } from "../counting.ts";
import type { Session, ThreadRunner } from "./session.ts";
import { needsCounting } from "./thread/limit.ts";
import type { SpentRequest } from "./thread/state.ts";

/** Performs what a thread's machine asks for about its spending limits. */
export interface BudgetKeeper {
  open(mayRenew: boolean): void;
  check(): void;
  addUnrecorded(request: SpentRequest): void;
  wrapUp(): void;
  release(): void;
}

/** `withContext` runs work after the thread's earlier work, and never rejects. */
export function keepBudget(
  { channel }: Session,
  runner: ThreadRunner,
  withContext: (work: (context: Context) => unknown) => Promise<unknown>,
  tell: (text: string | undefined) => void,
): BudgetKeeper {
  const { id } = runner.state;
  let isDue = false;
  let wasOpened = false;
  let timer: NodeJS.Timeout | undefined;

  async function check(): Promise<void> {
    if (isDue) return;
    isDue = true;
    let began = performance.now();
    // Before the context opens, which may fail.
    void runner.inOrder(() => {
      [isDue, began] = [false, performance.now()];
    });
    await withContext(async (context) => {
      const found = await checkBudget(context, id);
      if (!found) return;
      tell(unpricedNotice(context, id, found.unpricedModel));
      runner.dispatch({ type: "standing", standing: found.standing });
    });
    clearTimeout(timer);
    if (needsCounting(runner.state)) timer = setTimeout(check, pauseAfterCount(began)).unref();
  }

  return {
    check,
    open(mayRenew) {
      const work = { at: Date.now(), turnId: "", launcher: process.pid };
      withContext(async (context) => {
        if (!context.config.enabled || !hasLimit(context.config.limits)) return;
        tell(await openBudget(context, id, work, mayRenew));
        wasOpened = true;
        runner.dispatch({ type: "budgetOpened" });
      });
    },
    addUnrecorded: (request) =>
      withContext((context) => {
        const { usd, isGuess } = chargeForRequest(context, request);
        if (isGuess && !runner.state.spending) return;
        addUnrecorded(context.store, id, usd);
        if (isGuess) tell(unpricedNotice(context, id, request.model));
      }),
    // The tool hook usually comes first, and is the only way to reach a child.
    wrapUp: () =>
      withContext(async (context) => {
        const found = await checkBudget(context, id);
        if (found?.standing.level !== "near" || !isFirstToTell(context, id, found)) return;
        tell(nearNotice(found.standing));
        const content = [{ type: "input_text", text: WRAP_UP }];
        const items = [{ type: "message", role: "developer", content }];
        channel.request("thread/inject_items", { threadId: id, items }).catch(() => {});
      }),
    release: () => wasOpened && withContext(({ store }) => releaseBudget(store, id)),
  };
}
