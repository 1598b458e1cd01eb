import { setTimeout as sleep } from "node:timers/promises";
import { pauseGoalThroughDaemon } from "../codex/app-server/daemon.ts";
import { type HookEvent, type HookResult, subthreadOf, toolOf } from "../codex/hook-wire.ts";
import { rowsFromEnd } from "../codex/transcript/backward.ts";
import { readThreadMeta } from "../codex/transcript/meta.ts";
import { timeOf } from "../codex/transcript/rows.ts";
import { type Budget, hasLimit } from "../domain/budget.ts";
import { readBudget, saveBudget } from "../store/budgets.ts";
import { tellOnce } from "../store/told.ts";
import { RecentMap } from "../system/recent.ts";
import {
  checkBudget,
  isFirstToTell,
  nearNotice,
  openBudget,
  reachedNotice,
  UNCOUNTED,
  unpricedNotice,
  WRAP_UP,
} from "../turn/budget.ts";
import { type Context, withoutBrokenProject } from "../turn/context.ts";

// Under a launcher the hooks only tell agents to wrap up, and keep them still until it stops them.

/** True once this process has seen that the event's turn has no limit. It reads nothing. */
export const isUnlimitedTurn = ({ session_id, turn_id }: HookEvent): boolean =>
  unlimitedTurns.get(session_id) === turn_id;

/** Begins the count for a prompt or a review, unless a launcher has. It may give a line. */
export async function limitPrompt(context: Context, event: HookEvent): Promise<string | undefined> {
  const { session_id: sessionId, turn_id: turnId, transcript_path: transcript } = event;
  if (!isLimited(context, event)) return undefined;
  if (subthreadOf(event) && readThreadMeta(transcript)?.source?.subagent !== "review") {
    return undefined;
  }
  const budget = readBudget(context.store, sessionId);
  // Text that is typed during a turn adds nothing to its budget.
  if (budget && (isLaunched(budget) || budget.turnId === turnId)) return undefined;
  if (transcript) return openBudget(context, sessionId, { at: context.now, turnId, launcher: 0 });
  return tellOnce(context.store, sessionId, "uncounted") ? UNCOUNTED : undefined;
}

/** Tells an agent to wrap up near a limit, and refuses its tools at it. */
export async function limitTool(context: Context, event: HookEvent): Promise<HookResult> {
  if (!isLimited(context, event) || event.review_only || STOPS_WORK.test(toolOf(event))) return {};
  const { session_id: sessionId } = event;
  const agentId = subthreadOf(event);
  const renewed = agentId ? undefined : await followGoal(context, event);
  const check = await checkBudget(context, sessionId);
  if (!check) return {};
  const { budget, standing } = check;
  const isFirst = standing.level !== "under" && isFirstToTell(context, sessionId, check, agentId);
  if (standing.level === "reached") {
    // A refusal would be answered with one more request.
    if (isLaunched(budget)) return sleep(LAUNCHER_MS, { block: REFUSED });
    const paused = isFirst && (await pauseGoalThroughDaemon(sessionId));
    const outcome = `its tools are refused${paused ? " and its goal is paused" : ""}`;
    const notice = reachedNotice(standing, outcome, paused ? "Run /goal resume" : 'Say "continue"');
    return { block: REFUSED, notice: isFirst ? notice : undefined };
  }
  const tellsOfPrices = !agentId && !isLaunched(budget);
  const notices = [
    renewed,
    tellsOfPrices && unpricedNotice(context, sessionId, check.unpricedModel),
    isFirst && !agentId && nearNotice(standing),
  ];
  return { context: isFirst ? WRAP_UP : undefined, notice: notices.filter(Boolean).join(" ") };
}

/** Applies the user's own limits after a hook has failed, if a project's file was the cause. */
export async function limitDespite<Result>(
  error: unknown,
  event: HookEvent,
  limit: (context: Context, event: HookEvent) => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await limit(withoutBrokenProject({ cwd: event.cwd }, error), event);
  } catch {
    return undefined;
  }
}

const unlimitedTurns = new RecentMap<string>();

const STOPS_WORK = /^(close_agent|interrupt_agent|get_goal|update_goal)$/;
/** Far more than a launcher needs, and well within the hook's timeout. */
const LAUNCHER_MS = 5_000;
/** Codex starts a goal's next turn within milliseconds, and no person is that quick. */
const GOAL_GAP_MS = 1_000;

const REFUSED =
  "TokenX denied this: the user's spending limit is reached. Call no more tools, except to mark an active goal blocked. Answer now with what is done and what remains. The next prompt lifts this.";

function isLimited({ config }: Context, event: HookEvent): boolean {
  const isSet = config.enabled && hasLimit(config.limits);
  if (!isSet && !subthreadOf(event)) unlimitedTurns.set(event.session_id, event.turn_id);
  return isSet;
}

function isLaunched({ launcher }: Budget): boolean {
  try {
    return launcher > 0 && process.kill(launcher, 0);
  } catch {
    return false;
  }
}

/** No prompt hook fires for a goal. One that the user has set or resumed gets a count of its own. */
async function followGoal(context: Context, event: HookEvent): Promise<string | undefined> {
  const { session_id: sessionId, turn_id: turnId, transcript_path: transcript } = event;
  const budget = readBudget(context.store, sessionId);
  if (!transcript || (budget && (isLaunched(budget) || budget.turnId === turnId))) return undefined;
  const at = startOfUnbrokenTurns(transcript, budget?.at ?? 0) ?? context.now;
  if (!budget || at > budget.at) return openBudget(context, sessionId, { at, turnId, launcher: 0 });
  saveBudget(context.store, sessionId, { ...budget, turnId });
  return undefined;
}

/** When the turns began that led to the running one with no pause. It looks no further back than `from`. */
function startOfUnbrokenTurns(transcript: string, from: number): number | undefined {
  let start: number | undefined;
  const kinds = ["task_started", "task_complete", "turn_aborted"] as const;
  for (const [{ timestamp, payload }] of rowsFromEnd<{ type: string }>(transcript, kinds)) {
    const at = timeOf(timestamp);
    if (payload?.type === "task_started") start = at;
    else if (payload?.type === "turn_aborted" || !start || start - at > GOAL_GAP_MS) break;
    if (at <= from) break;
  }
  return start;
}
