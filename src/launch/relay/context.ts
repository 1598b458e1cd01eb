import type { OpenParams, WireThread } from "../../codex/app-server/protocol.ts";
import { LIMIT_KEY } from "../../codex/config-types.ts";
import { configuredPair } from "../../codex/configured.ts";
import { compactionPays } from "../../router/context/compaction.ts";
import { forModel, openContext } from "../../turn/context.ts";
import { composeHandBack } from "../../turn/hand-back.ts";
import { backstopOf, mayCompact } from "../backstop.ts";
import { askSettings } from "./routing.ts";
import type { Session } from "./session.ts";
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

/** The request to open a thread, with the backstop added. Undefined where the thread gets none. */
export async function withBackstop(
  session: Session,
  params: OpenParams & { threadId?: string; ephemeral?: boolean },
): Promise<OpenParams | undefined> {
  const { threadId, config } = params;
  // An ephemeral thread has no transcript to hand back from, or to go on from after a failure.
  if (params.ephemeral || config?.[LIMIT_KEY] !== undefined) return undefined;
  const { thread: earlier } = threadId
    ? await session.channel.request<{ thread: WireThread }>("thread/read", { threadId })
    : {};
  const run = { cwd: params.cwd ?? earlier?.cwd ?? process.cwd(), flags: session.flags };
  const settings = await askSettings(session, { run });
  const provider = params.modelProvider ?? earlier?.modelProvider ?? settings.provider;
  const named = params.model ?? (config?.model as string | undefined) ?? earlier?.model;
  const opened = await openContext({ ...run, provider });
  const context = await forModel(opened, named ?? settings.pair.model ?? "");
  if (!context) return undefined;
  const model = named ?? configuredPair(settings, context.catalog).model;
  const limit = await backstopOf(context, settings, model);
  return limit ? { ...params, config: { ...config, [LIMIT_KEY]: limit } } : undefined;
}
