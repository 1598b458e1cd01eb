import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { lastRow } from "../../codex/transcript/backward.ts";
import { errorMessage } from "../../domain/errors.ts";
import { checkBudget, openBudget, reachedNotice, unpricedNotice } from "../../turn/budget.ts";
import type { Context } from "../../turn/context.ts";
import { pauseAfterCount } from "../counting.ts";
import { tell } from "../foreground.ts";
import { type Seen, transcriptOf } from "./output.ts";

export interface RunBudget {
  /** Begins the count. A new thread has an id only once Codex has shown it. */
  open(threadId: string): Promise<void>;
  /** Ends the process at the limit. It resolves after the process, with whether the limit is reached. */
  watch(codex: ChildProcess, seen: Seen): Promise<boolean>;
}

/** One count for all the processes of a run that began at that time. */
export function budgetForRun(context: Context, at: number): RunBudget {
  let opened: Promise<void> | undefined;
  const open = (threadId: string): Promise<void> =>
    (opened ??= openBudget(context, threadId, { at, turnId: "", launcher: process.pid }).then(
      tellAny,
    ));

  async function watch(codex: ChildProcess, seen: Seen): Promise<boolean> {
    const hasEnded = (): boolean => codex.exitCode !== null || codex.signalCode !== null;
    const exited = new Promise((resolve) => codex.once("close", resolve));
    for (;;) {
      const { threadId } = seen;
      const isLastLook = hasEnded();
      if (threadId) await open(threadId);
      const began = performance.now();
      const found = threadId ? await checkBudget(context, threadId) : undefined;
      if (threadId) tellAny(unpricedNotice(context, threadId, found?.unpricedModel));
      if (
        threadId &&
        found?.standing.level === "reached" &&
        (isLastLook || !isAnswering(threadId))
      ) {
        // Codex then ends its children and their commands, and leaves a thread that can be resumed.
        if (!isLastLook) codex.kill("SIGINT");
        await exited;
        const goOn = `Run \`tokenx exec resume ${threadId} continue\``;
        tell(reachedNotice(found.standing, "it stops here", goOn));
        return true;
      }
      if (isLastLook) return false;
      await Promise.race([exited, sleep(pauseAfterCount(began), undefined, { ref: false })]);
    }
  }

  const uncounted = (error: unknown): false => {
    tell(`TokenX cannot apply your limits to this run. ${errorMessage(error)}`);
    return false;
  };
  return {
    // `watch` meets the same failure, and tells it.
    open: (threadId) => open(threadId).catch(() => {}),
    watch: (codex, seen) => watch(codex, seen).catch(uncounted),
  };
}

const tellAny = (line: string | undefined): void => void (line && tell(line));

/** A run whose last act is a message is most likely over, and its answer is paid for. */
const isAnswering = (threadId: string): boolean =>
  lastRow<{ role?: string }>(transcriptOf(threadId), ["response_item"])?.role === "assistant";
