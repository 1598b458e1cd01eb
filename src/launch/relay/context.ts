import { compactionPays } from "../../router/context/compaction.ts";
import { forModel, openContext } from "../../turn/context.ts";
import { composeHandBack } from "../../turn/hand-back.ts";
import { mayCompact } from "../backstop.ts";
import type { ThreadState } from "./thread/state.ts";

/** Whether to compact a thread whose turn has just ended. */
export async function shouldCompact({
  id,
  run,
  history,
  transcript,
}: ThreadState): Promise<boolean> {
  const context = await forModel(await openContext(run), history.pair.model);
  if (!context || !transcript) return false;
  const { config, now } = context;
  const pays = (handBackTokens: number): boolean =>
    compactionPays({ history, config, handBackTokens, now });
  // Most turns are settled before the transcript is read.
  if (!pays(0) || !(await mayCompact(context))) return false;
  return pays(composeHandBack(context, id, transcript).tokens);
}
