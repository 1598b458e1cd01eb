import { adviseTurn, advisorStop } from "../advisor/on-prompt.ts";
import { type HookEvent, type HookResult, subthreadOf } from "../codex/hook-wire.ts";
import { readEffort } from "../codex/transcript/backward.ts";
import { isRootThread, readThreadMeta, type ThreadMeta } from "../codex/transcript/meta.ts";
import { completePair } from "../domain/catalog.ts";
import { MAX_PROMPT_CHARS } from "../domain/limits.ts";
import { isGuarded } from "../install/guard-status.ts";
import { asksForAgents } from "../router/delegation.ts";
import type { Facts } from "../router/facts.ts";
import { latestAllowance } from "../store/allowances.ts";
import { markStopped } from "../store/handovers.ts";
import { CLIENTS_OWN_TURN, wasTold } from "../store/told.ts";
import type { TurnRef } from "../store/turns.ts";
import { advertise } from "../turn/advertise.ts";
import { commit, commitCall } from "../turn/commit.ts";
import { type Context, forModel, type RoutingContext } from "../turn/context.ts";
import { decidePrompt } from "../turn/decide.ts";
import { takeFallbackNote } from "../turn/fallback-note.ts";
import { gatherFacts, type KnownThread } from "../turn/gather.ts";
import { takeHandover } from "../turn/handover.ts";
import { syncMeter } from "../turn/meter.ts";
import { composeNotice, UNROUTED } from "../turn/notice.ts";
import { steerTurn } from "../turn/steer.ts";
import { workersNote } from "../workers/note.ts";
import { hasUseForRoute, pairAdvice, pinAdvice } from "./advice.ts";
import { openHookContext } from "./context.ts";
import { reportFailure } from "./failure.ts";
import { limitDespite, limitPrompt } from "./limits.ts";
import { quotaRemarks } from "./quota-remarks.ts";
import { onChildPrompt } from "./subagent.ts";

interface PromptTurn extends RoutingContext, TurnRef {
  prompt: string;
  /** The model that the turn really runs on. */
  model: string;
  transcript: HookEvent["transcript_path"];
  signal: AbortSignal | undefined;
  /** The first prompt since the thread was opened. */
  isFirst: boolean;
}

/** UserPromptSubmit. On any failure the prompt goes through unrouted. */
export async function onPrompt(event: HookEvent, signal?: AbortSignal): Promise<HookResult> {
  try {
    return await answerPrompt(event, signal);
  } catch (error) {
    const failure = `${UNROUTED}. ${await reportFailure(event, error)}`;
    return { notice: joined([failure, await limitDespite(error, event, limitPrompt)], " ") };
  }
}

async function answerPrompt(event: HookEvent, signal?: AbortSignal): Promise<HookResult> {
  const meta = readThreadMeta(event.transcript_path);
  const opened = await openHookContext(event, meta?.model_provider);
  const ofLimits = await limitPrompt(opened, event);
  if (!opened.config.enabled) return {};
  const result = await answerInThread(opened, event, meta, signal);
  return { ...result, notice: joined([result.notice, ofLimits], " ") };
}

async function answerInThread(
  opened: Context,
  event: HookEvent,
  meta: ThreadMeta | undefined,
  signal?: AbortSignal,
): Promise<HookResult> {
  const { session_id: sessionId, turn_id: turnId, transcript_path: transcript } = event;
  const { prompt, model } = event;
  const agentId = subthreadOf(event);
  if (agentId) return onChildPrompt(opened, event, agentId);
  // A resident hook knows a review by its thread id; a command hook has only the transcript.
  if (meta && !isRootThread(meta)) return {};
  if (prompt.length > MAX_PROMPT_CHARS) {
    return { notice: `${UNROUTED}: it is over ${MAX_PROMPT_CHARS} characters.` };
  }
  const context = await forModel(opened, model);
  if (!context) return { notice: takeFallbackNote() };

  const decided = latestAllowance(context.store, sessionId);
  const isFirst = !decided;
  const turn = Object.assign(context, {
    sessionId,
    turnId,
    prompt,
    model,
    transcript,
    signal,
    isFirst,
  });
  if (decided?.turnId === turnId) return steer(turn);
  const launchId = process.env.TOKENX_LAUNCH;
  const handedOver = [sessionId, launchId].some(
    (owner) => owner && takeHandover(turn, owner, turn, prompt),
  );
  if (handedOver) syncMeter(turn);
  const fallback = handedOver ? undefined : takeFallbackNote();
  const routed = handedOver ? {} : await routePrompt(turn);
  const advised = await adviseTurn(turn);
  if (advised.block) {
    if (launchId) markStopped(turn.store, launchId);
    return { block: advised.block };
  }
  return {
    context: joined([routed.context, advised.context, workersNote(turn)], "\n"),
    notice: joined([fallback, routed.notice, advised.notice], " "),
  };
}

async function routePrompt(turn: PromptTurn): Promise<HookResult> {
  const facts = await factsOf(turn);
  const ofQuota = quotaRemarks(turn, facts);
  const outcome = await decidePrompt(turn, turn.prompt, facts, turn.signal, (draft, isAsked) =>
    hasUseForRoute(turn, draft, isAsked, facts),
  );
  // An interrupted turn must not replace the allowance of the one that followed it.
  if (turn.signal?.aborted) commitCall(turn, turn, outcome);
  else commit(turn, turn, outcome, false);
  const headline = await pairAdvice(turn, outcome.decision, facts);
  const notice = composeNotice(headline, outcome.decision, [...outcome.remarks, ...ofQuota]);
  return { context: advertise(outcome.plan), notice };
}

async function factsOf(turn: PromptTurn): Promise<Facts> {
  const { sessionId, model, transcript, catalog } = turn;
  // A client's call for a title quotes the user's prompt, which has had its plan.
  const isClientsOwn = !transcript && wasTold(turn.store, sessionId, CLIENTS_OWN_TURN);
  const known: KnownThread = {
    sessionId,
    kind: "prompt",
    current: completePair({ model, effort: readEffort(transcript) }, catalog),
    guarded: await isGuarded(turn),
    // A prompt that advisor mode will stop is still read, since it may set a pin that lifts the mode.
    mayClassify: !isClientsOwn && !advisorStop(turn),
  };
  // A hook has no time to look at other threads before every prompt.
  return gatherFacts(turn, known, syncMeter(turn, turn.isFirst));
}

async function steer(turn: PromptTurn): Promise<HookResult> {
  const facts = await factsOf(turn);
  const task = steerTurn(turn, turn, turn.prompt, facts);
  const { reasons, remarks, changes, controls } = task;
  const tooLate = controls.choice || asksForAgents(task) ? TOO_LATE : undefined;
  const headline = changes.pin ? await pinAdvice(turn.sessionId, changes.pin, facts) : tooLate;
  return { notice: composeNotice(headline, { reasons, cap: 0 }, remarks) };
}

const TOO_LATE = "A running turn keeps its model and gains no agents; ask again in a new prompt.";

const joined = (parts: (string | undefined)[], separator: string): string | undefined =>
  parts.filter(Boolean).join(separator) || undefined;
