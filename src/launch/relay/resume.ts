import type { Context } from "../../turn/context.ts";
import { latestWindows } from "../../turn/meter.ts";
import { planResume, type ResumePlan, wantsResume } from "../usage-limit.ts";
import type { ThreadAction, ThreadState } from "./thread/state.ts";

/** Whether and when a turn that has hit the usage limit is tried again. */
export function planTurnsResume(
  context: Context,
  { inUi }: ThreadState,
  { failure, retries, said, isStopped }: Extract<ThreadAction, { type: "planResume" }>,
): ResumePlan {
  const { config, now } = context;
  if (!config.enabled) return {};
  const isArmed = !!said && !isStopped && wantsResume(config, said);
  const advice = {
    toArm: said ? TO_ARM : "Start the review again then.",
    toCancel: `${inUi ? "Esc" : "Stopping it"} or a new prompt cancels that.`,
  };
  return planResume({ failure, retries, isArmed, advice, now, windows: latestWindows(context) });
}

const TO_ARM =
  'To have this turn go on by itself then, say "continue after the reset", or set quota.autoResume.';
