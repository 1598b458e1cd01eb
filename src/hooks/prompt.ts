import { adviseTurn, advisorStop } from "../advisor/on-prompt.ts";
import { markStopped } from "../advisor/stop.ts";
import { catalogFor } from "../codex/catalog.ts";
import { type HookEvent, type HookResult, subthreadOf } from "../codex/hook-wire.ts";
import { isRootThread, readEffort, readThreadMeta } from "../codex/transcript/window.ts";
import { loadConfig } from "../config/load.ts";
import { completePair } from "../domain/catalog.ts";
import { MAX_PROMPT_CHARS } from "../domain/limits.ts";
import type { Pair } from "../domain/pairs.ts";
import { asksForAgents } from "../router/delegation.ts";
import { readBudget } from "../store/allowances.ts";
import { bindPending } from "../store/handovers.ts";
import { withStore } from "../store/store.ts";
import { decideTurn, steerTurn, type TurnRequest } from "../turn/decide.ts";
import { composeNotice, UNROUTED } from "../turn/notice.ts";
import { workersNote } from "../workers/note.ts";
import { pairAdvice, pinAdvice } from "./advice.ts";
import { reportFailure } from "./failure.ts";
import { onChildPrompt } from "./subagent.ts";

/** UserPromptSubmit. On any failure the prompt goes through unrouted. */
export async function onPrompt(event: HookEvent, signal?: AbortSignal): Promise<HookResult> {
  try {
    return await routePrompt(event, signal);
  } catch (error) {
    return { notice: `${UNROUTED}. ${await reportFailure(event, error)}` };
  }
}

async function routePrompt(event: HookEvent, signal?: AbortSignal): Promise<HookResult> {
  const { session_id: sessionId, turn_id: turnId, prompt, model } = event;
  const config = loadConfig();
  if (!config.enabled) return {};
  const agentId = subthreadOf(event);
  if (agentId) return onChildPrompt(event, agentId);
  if (isReview(event)) return {};
  if (prompt.length > MAX_PROMPT_CHARS) {
    return {
      notice: `${UNROUTED}: it is over ${MAX_PROMPT_CHARS} characters.`,
    };
  }
  const catalog = await catalogFor(model);
  if (!catalog) return {};

  const current = (): Pair =>
    completePair({ model, effort: readEffort(event.transcript_path) }, catalog);
  const request = { sessionId, turnId, prompt, config, catalog, current, signal };
  if (withStore((store) => readBudget(store, request))) return steer(request);
  const routed = takeLaunchersDecision(request) ? {} : await decideHere(request, model);
  const advised = await adviseTurn({ ...request, model });
  if (advised.block) {
    if (process.env.TOKENX_LAUNCH) markStopped(process.env.TOKENX_LAUNCH);
    return { block: advised.block };
  }
  return {
    context: joined([routed.context, advised.context, workersNote(request)], "\n"),
    notice: joined([routed.notice, advised.notice], " "),
  };
}

// A resident hook knows a review by its thread id; a command hook has only the transcript.
function isReview({ thread_id, transcript_path }: HookEvent): boolean {
  const meta = thread_id ? undefined : readThreadMeta(transcript_path);
  return meta !== undefined && !isRootThread(meta);
}

/** `TOKENX_LAUNCH` is the stand-in session id of a launcher that could not know the thread's. */
const takeLaunchersDecision = (request: TurnRequest): boolean =>
  withStore((store) => {
    const standIn = process.env.TOKENX_LAUNCH;
    return bindPending(store, request) || (!!standIn && bindPending(store, request, standIn));
  });

async function decideHere(request: HookRequest, model: string): Promise<HookResult> {
  // A prompt that advisor mode will stop is still read, since it may set a pin that lifts the mode.
  const stopped = advisorStop({ ...request, model }) !== undefined;
  const turn = await decideTurn({ ...request, skipClassifier: stopped }).catch((error) => {
    if (!stopped) throw error;
  });
  if (!turn) return {};
  const headline = await pairAdvice(request, model, turn);
  return { context: turn.context, notice: composeNotice(headline, turn.decision, turn.refusals) };
}

async function steer(request: HookRequest): Promise<HookResult> {
  const reading = withStore((store) => steerTurn(store, request));
  const { reasons, refusals, choices, controls } = reading;
  const pinned = choices.pin && reasons.includes("pin_set") ? choices.pin : undefined;
  const tooLate = controls.choice || asksForAgents(reading);
  const headline = pinned
    ? await pinAdvice(request, pinned)
    : tooLate
      ? "A running turn keeps its model and gains no agents; ask again in a new prompt."
      : undefined;
  return { notice: composeNotice(headline, { reasons, cap: 0 }, refusals) };
}

type HookRequest = TurnRequest & { current: () => Pair };

const joined = (parts: (string | undefined)[], separator: string): string | undefined =>
  parts.filter(Boolean).join(separator) || undefined;
