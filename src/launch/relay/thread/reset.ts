import {
  type ClientRequests,
  RESERVE_MODEL,
  type TurnFailure,
  turnNotification,
  type WireTurn,
  wireTurn,
} from "../../../codex/app-server/protocol.ts";
import { isUsageLimit, isWorthRetrying } from "../../usage-limit.ts";
import { isOverLimit } from "./limit.ts";
import { restartTurn, withhold } from "./restart.ts";
import { ownRequest, tellUser, toClient } from "./send.ts";
import { startPrompt } from "./start.ts";
import {
  type Request,
  type Step,
  type ThreadEvent,
  type TurnStep,
  type TurnWatcher,
  WITHHOLD,
} from "./state.ts";

// From a turn that the plan's usage limit has failed, through the wait, to its restart. The client
// sees the failure, and then one more turn, which is open while it waits so that Esc can end it.

export const watchUsageLimit: TurnWatcher = {
  "thread/goal/updated"({ turn }, { goal }) {
    turn.limitedGoal = goal.status === "usageLimited";
  },
  error: (step, { error, willRetry }, { message }) =>
    !willRetry && isFailedTry(step, error) ? withhold(step, message) : undefined,
  "turn/completed"(step, { turn: { error: failure } }) {
    const { thread, turn, actions } = step;
    if (!failure) return undefined;
    const isTry = isFailedTry(step, failure);
    const isUsersCompaction = turn.compacting && !turn.start && !turn.limitedGoal;
    if (!isTry && (!isUsageLimit(failure) || isUsersCompaction || thread.closing)) return undefined;
    thread.resume = { ended: turn, shownAs: isTry ? turn.shownAs : undefined };
    actions.push({
      type: "planResume",
      turnId: turn.id,
      failure,
      retries: isTry ? turn.retries : undefined,
      // A review could only begin again, and Esc may have crossed the failure.
      said: turn.start?.kind === "review" ? undefined : thread.said,
      isStopped: turn.interrupted || isOverLimit(thread),
    });
    if (!isTry) return undefined;
    thread.turn = undefined;
    return WITHHOLD;
  },
};

export function onResumePlanned(step: Step, event: Event<"resumePlanned">): void {
  const { thread, actions } = step;
  const { turnId, plan, placeholderTurn } = event;
  const { resume } = thread;
  if (resume?.ended.id !== turnId) return;
  if (plan.next) {
    const { at, retries } = plan.next;
    thread.resume = { ...resume, shownAs: resume.shownAs ?? placeholderTurn, retries };
    if (!resume.shownAs) {
      toClient(step, turnNotification(thread.id, wireTurn(placeholderTurn, "inProgress")));
    }
    actions.push({ type: "awaitReset", turnId, at });
  } else endWait(step, "interrupted");
  tellUser(step, plan.notice);
}

export function onResetDue(step: Step, turnId: string): void {
  const { thread } = step;
  const { ended, shownAs, retries } = thread.resume ?? {};
  if (ended?.id !== turnId || !shownAs) return;
  thread.resume = undefined;
  const refused = wireTurn(shownAs, "failed", "Codex did not go on with the turn after the reset.");
  const turn = {
    ...ended,
    shownAs,
    retries,
    failed: false,
    resumesGoal: !!(ended.resumesGoal || ended.limitedGoal),
    limitedGoal: false,
    withheld: [turnNotification(thread.id, refused)],
  };
  // The user may have picked another pair meanwhile, and the UI goes to the reserve by itself.
  const pair = thread.pair.model === RESERVE_MODEL ? ended.pair : thread.pair;
  restartTurn({ ...step, turn }, { pair, reason: "after_reset", notice: "" });
}

/** Cancels the wait. */
export function endWait(step: Step, status: WireTurn["status"]): void {
  const { id, resume } = step.thread;
  step.thread.resume = undefined;
  if (resume?.shownAs) toClient(step, turnNotification(id, wireTurn(resume.shownAs, status)));
}

/** Sees each request that comes during the wait first, and says whether it has dealt with it. */
export function interceptInWait(step: Step, request: Request): boolean {
  const { thread } = step;
  const { id, method } = request;
  const shownAs = thread.resume?.shownAs;
  if (!thread.resume) return false;
  if (method === "turn/interrupt") {
    toClient(step, { id, result: {} });
    endWait(step, "interrupted");
    thread.queueStopped = true;
    return true;
  }
  const { expectedTurnId, ...prompt } = request.params as ClientRequests["turn/steer"];
  if (method === "turn/steer" && shownAs && Array.isArray(prompt.input)) {
    // To the client a turn is running, so this is how a new prompt comes.
    thread.resume = undefined;
    toClient(step, { id, result: { turnId: shownAs } });
    const start = ownRequest(step, "turn/start", { ...prompt, turnTrigger: "user" });
    return startPrompt(step, start, { placeholderTurn: shownAs, shownAs });
  }
  if (ENDS_WAIT.test(method)) endWait(step, "completed");
  return false;
}

type Event<Type> = Extract<ThreadEvent, { type: Type }>;

const ENDS_WAIT =
  /^(turn\/(start|steer)|review\/start|thread\/(goal\/(set|clear)|queue\/start|revert|rollback|archive|delete|unsubscribe))$/;

/** A try after the reset that came to nothing, which the client does not see. */
const isFailedTry = ({ thread, turn }: TurnStep, failure: TurnFailure): boolean =>
  !!turn.retries && !turn.interrupted && !thread.closing && isWorthRetrying(failure);
