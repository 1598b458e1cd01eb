import { lastRow } from "../../codex/transcript/backward.ts";
import { waitUntil } from "../../system/wall-clock.ts";
import { coldNotice } from "../../turn/cold.ts";
import type { Context } from "../../turn/context.ts";
import { latestWindows } from "../../turn/meter.ts";
import { readGauges } from "../../usage/read-gauges.ts";
import { tell } from "../foreground.ts";
import {
  isUsageLimit,
  isWorthRetrying,
  NO_LONGER_WAITS,
  planResume,
  type Retries,
} from "../usage-limit.ts";
import { type Seen, transcriptOf } from "./output.ts";

export interface FailedRun {
  seen: Seen;
  /** Present if this process was a try after the reset that the model did not answer. */
  retries: Retries | undefined;
  isArmed: boolean;
  canGoOn: boolean;
}

/**
 * At the usage limit, gives the reset time and waits for it if the run is armed. It returns the
 * tries so far when it is time for the next, or else nothing.
 */
export async function awaitReset(
  context: Context,
  { seen, retries, isArmed, canGoOn }: FailedRun,
  stop: AbortSignal,
): Promise<Retries | undefined> {
  const { threadId, failure: message = "" } = seen;
  const failure = { message };
  if (!(retries ? isWorthRetrying(failure) : isUsageLimit(failure))) return undefined;
  const now = Date.now();
  const run = { ...context.run, transcript: threadId && transcriptOf(threadId) };
  const { next, notice } = planResume({
    failure,
    now,
    retries,
    isArmed: isArmed && canGoOn,
    windows: latestWindows({ ...context, run, now }),
    advice: { toArm: canGoOn ? TO_ARM : CANNOT_GO_ON, toCancel: "Ctrl-C cancels that." },
  });
  const failedTurn = lastTurnIn(run.transcript);
  if (notice) tell(notice);
  if (!next) return undefined;
  // No Codex holds the thread meanwhile, so the user can go on with it elsewhere.
  const isWanted = (): boolean => lastTurnIn(run.transcript) === failedTurn;
  if (!(await waitUntil(next.at, isWanted, stop))) {
    if (!stop.aborted) tell(NO_LONGER_WAITS);
    return undefined;
  }
  const cold =
    !retries && coldNotice({ ...context, now: Date.now() }, readGauges(run.transcript).history);
  if (cold) tell(cold);
  return next.retries;
}

const lastTurnIn = (transcript: string | undefined): string | undefined =>
  lastRow<{ turn_id: string }>(transcript, ["task_started"])?.turn_id;

const TO_ARM =
  "To have a run wait for that and go on by itself, run `tokenx config set quota.autoResume true`.";
const CANNOT_GO_ON = "This run cannot go on then without repeating its work.";
