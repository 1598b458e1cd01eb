import { timeInId } from "../codex/transcript/files.ts";
import { mayNameReset } from "../prompt/controls/reset.ts";
import { parsePrompt } from "../prompt/parse.ts";
import type { Facts } from "../router/facts.ts";
import { coldRemarks, isLongRest } from "../turn/cold.ts";
import type { Context } from "../turn/context.ts";
import { readGauges } from "../usage/read-gauges.ts";

/** What a prompt that no launcher has seen needs said about the quota, before it is committed. */
export function quotaRemarks(
  turn: Context & { sessionId: string; prompt: string; model: string },
  { recent: [previous] }: Facts,
): string[] {
  const { sessionId, prompt, model, run, now } = turn;
  // Most prompts follow the last one closely, and then the transcript is not read.
  const mayBeCold = isLongRest(now - (previous?.at ?? timeInId(sessionId)));
  const cold = mayBeCold ? coldRemarks(turn, readGauges(run.transcript).history, model) : [];
  return mayNameReset(prompt) && parsePrompt(prompt).afterReset ? [...cold, CANNOT_RESUME] : cold;
}

const CANNOT_RESUME =
  "A turn can go on by itself after the reset only under `tokenx codex`, `tokenx app-server` or `tokenx exec`.";
