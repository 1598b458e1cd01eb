import { parsePrompt } from "../../../prompt/parse.ts";
import { isBareReply } from "../../../prompt/relation.ts";
import { has } from "../../../prompt/text/cues.ts";
import { ownRequest, tellUser, toServer } from "./send.ts";
import type { Step, ThreadState, TurnStep, TurnWatcher } from "./state.ts";
import { isToolCall } from "./work.ts";

// Pauses a goal, and sets it going again when the user says so.

export function pauseGoal(step: Step): void {
  step.thread.goalStop = "paused";
  toServer(step, ownRequest(step, "thread/goal/set", { status: "paused" }));
}

/** Whether the prompt of the turn that is beginning takes up the goal again. */
export function promptResumesGoal({ goalStop, said: [prompt] }: ThreadState): boolean {
  if (!goalStop || !prompt) return false;
  const parsed = parsePrompt(prompt);
  // In plain Codex a mere "continue" leaves a goal that has hit the usage limit as it is.
  const saysGoOn = isBareReply(parsed) && has(parsed.task, "proceed");
  return saysGoOn && (goalStop === "paused" || !!parsed.afterReset);
}

/** Only once the model has answered: a goal that is active would try again by itself. */
export function resumeGoal(step: TurnStep): void {
  const { thread, turn } = step;
  if (turn.resumesGoal && thread.goalStop && !turn.interrupted) {
    toServer(step, ownRequest(step, "thread/goal/set", { status: "active" }));
  }
  turn.resumesGoal = false;
}

const MAX_IDLE_TURNS = 3;

const IDLE_GOAL = `TokenX: the goal's last ${MAX_IDLE_TURNS} turns called no tool, so it is paused. Say "continue" to go on with it.`;

export const watchIdleGoal: TurnWatcher = {
  "item/started"({ turn }, { item }) {
    turn.calledTool ||= isToolCall(item);
  },
  // Codex starts the next turn as this one ends, so a pause that waits for the end comes too late for it.
  "item/completed"(step, { item }) {
    if (item.phase === "final_answer" && idleTurnsAfter(step) === MAX_IDLE_TURNS) pauseIdle(step);
  },
  // Many tools show as no item, but each leads to a further request.
  "thread/tokenUsage/updated"({ turn }, { tokenUsage }) {
    if (tokenUsage.last.inputTokens > 0) turn.requests++;
    turn.calledTool ||= turn.requests > 1;
  },
  "turn/completed"(step, { turn: { status } }) {
    step.thread.idleTurns = status === "completed" ? idleTurnsAfter(step, 1) : 0;
    if (step.thread.idleTurns === MAX_IDLE_TURNS) pauseIdle(step);
  },
};

/** The count if the turn ended now. `ownRequests` is 1 once its last request has been counted. */
function idleTurnsAfter({ thread, turn }: TurnStep, ownRequests = 0): number {
  const isGoals = thread.pursuesGoal && turn.start?.request.method !== "turn/start";
  // With a provider that counts no requests, tools that show as no item would be missed.
  return isGoals && !turn.calledTool && turn.requests === ownRequests ? thread.idleTurns + 1 : 0;
}

function pauseIdle(step: TurnStep): void {
  if (step.thread.goalStop) return;
  pauseGoal(step);
  tellUser(step, IDLE_GOAL);
}
