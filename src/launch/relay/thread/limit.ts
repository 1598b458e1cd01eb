import { usageOnWire } from "../../../codex/app-server/protocol.ts";
import type { Standing } from "../../../domain/budget.ts";
import { NO_USAGE } from "../../../domain/usage.ts";
import { warmTokens } from "../../../router/context/cache.ts";
import { reachedNotice } from "../../../turn/budget.ts";
import { pauseGoal } from "./goal.ts";
import { ownRequest, tellUser, toServer } from "./send.ts";
import type { Request, SpentRequest, Step, ThreadState, TurnStep, TurnWatcher } from "./state.ts";
import { isToolCall } from "./work.ts";

// From the user's prompt to the stop at `limits.turnUsd` or `limits.threadUsd`.

/** The user has set work going, which is counted afresh. Only their own act renews a thread's limit. */
export function beginWork({ thread, actions }: Step, text: string | undefined, mayRenew = true) {
  Object.assign(thread, { spending: undefined, idleTurns: 0, said: text ? [text] : [] });
  actions.push({ type: "openBudget", mayRenew });
}

export const isOverLimit = ({ spending }: ThreadState): boolean => spending?.level === "reached";

/** While this holds, the count is read again and again: a review's requests show in no event. */
export const needsCounting = (thread: ThreadState): boolean =>
  !!thread.spending &&
  !isOverLimit(thread) &&
  (!!thread.turn || runningChildren(thread).length > 0);

export function onStanding(step: Step, standing: Standing): void {
  const { thread } = step;
  if (!thread.spending || isOverLimit(thread)) return;
  // The relay's own compaction is no work of the turn before it. The thread's count takes it in.
  if (thread.compaction?.requestId && runningChildren(thread).length === 0) return;
  thread.spending = { ...thread.spending, level: standing.level };
  if (standing.level !== "reached") return;
  const outcome = thread.pursuesGoal ? "its goal is paused" : "it stops here";
  tellUser(step, reachedNotice(standing, outcome, 'Say "continue"'));
}

/** Codex writes no transcript for an ephemeral thread, so its requests are counted as they pass. */
export function noteRequest({ thread, actions }: Step, request: Omit<SpentRequest, "tier">): void {
  if (!thread.transcript) actions.push({ type: "addUnrecorded", ...request, tier: thread.tier });
  if (thread.spending && !isOverLimit(thread)) actions.push({ type: "checkBudget" });
}

export const watchSpending: TurnWatcher = {
  "item/started"(step, { item }, { at }) {
    const { thread, turn } = step;
    if (isToolCall(item)) wrapUp(step);
    if (item.type !== "contextCompaction" || thread.transcript) return;
    // No event gives the usage of a compaction, which reads the whole thread.
    const { history } = thread;
    const { model } = turn.pair;
    const cachedInputTokens = warmTokens(history, model, at);
    const usage = { ...NO_USAGE, inputTokens: history.tokens, cachedInputTokens };
    noteRequest(step, { model, usage });
  },
  "thread/tokenUsage/updated"(step, { tokenUsage: { last } }) {
    if (last.inputTokens === 0) return;
    if (!step.turn.lastMessage) wrapUp(step);
    noteRequest(step, { model: step.turn.pair.model, usage: usageOnWire(last) });
  },
};

/** Runs after each event. At the limit it stops whatever runs, also what starts afterwards. */
export function enforceLimit(step: Step, before: ThreadState): void {
  const { thread, actions } = step;
  const { spending, turn, phase, children } = thread;
  if (!spending) return;
  if (spending.level !== "reached") {
    const hasChanged = !before.spending || before.turn?.id !== turn?.id;
    if (hasChanged || before.children !== children) actions.push({ type: "checkBudget" });
    return;
  }
  const stop = (id: string): boolean => {
    const { stopped } = thread.spending ?? spending;
    if (stopped.includes(id)) return false;
    thread.spending = { ...spending, stopped: [...stopped, id], mayHaveProcesses: true };
    return true;
  };
  // First, or Codex would start the goal's next turn.
  if (thread.pursuesGoal && stop("goal")) pauseGoal(step);
  const running = runningChildren(thread);
  for (const [threadId, turnId] of running) {
    if (stop(turnId)) toServer(step, ownRequest(step, "turn/interrupt", { turnId }, threadId));
  }
  if (turn && mayStop(thread, turn) && stop(turn.id)) {
    turn.interrupted = true;
    toServer(step, ownRequest(step, "turn/interrupt", { turnId: turn.startedAs ?? turn.id }));
  }
  const isQuiet = !turn && running.length === 0 && phase.name === "passing";
  if (!isQuiet || !thread.spending?.mayHaveProcesses) return;
  // An interrupt leaves an agent's commands running.
  thread.spending = { ...thread.spending, mayHaveProcesses: false };
  for (const threadId of [thread.id, ...Object.keys(children)]) {
    toServer(step, ownRequest(step, "thread/backgroundTerminals/clean", {}, threadId));
  }
}

/** A prompt that crosses the stop would be lost with the turn, so it follows that turn's end. */
export const waitsForStop = ({ spending, turn }: ThreadState, { method }: Request): boolean =>
  !!turn && !!spending?.stopped.includes(turn.id) && /^turn\/(start|steer)$/.test(method);

/** The user's own `/compact` or `!` command is no part of the work that was counted. */
export function endCounting({ thread }: Step): undefined {
  if (!thread.turn && runningChildren(thread).length === 0) thread.spending = undefined;
  return undefined;
}

const runningChildren = ({ children }: ThreadState): [string, string][] =>
  Object.entries(children).filter((child): child is [string, string] => !!child[1]);

/** Only where another request is sure to follow: a note after the answer would cause one. */
function wrapUp({ thread, actions }: TurnStep): void {
  if (thread.spending?.level !== "near" || thread.spending.wrapsUp) return;
  thread.spending = { ...thread.spending, wrapsUp: true };
  actions.push({ type: "wrapUp" });
}

/** An interrupt would lose an answer, a summary or a prompt that is nearly in the history. */
function mayStop({ phase, compaction }: ThreadState, turn: TurnStep["turn"]): boolean {
  // A turn that Codex has begun by itself may be for a prompt from its own queue.
  const mayHavePrompt = !turn.start || turn.start.request.method === "turn/start";
  const isSteered =
    turn.unrecordedSteers > 0 && turn.steeredFor > 0 && turn.start?.kind !== "review";
  const isUnrecorded = isSteered || (mayHavePrompt && !turn.recorded && !turn.answered);
  const isEnding = !!turn.lastMessage || turn.compacting || !!compaction?.requestId;
  return phase.name === "passing" && !isUnrecorded && !isEnding;
}
