import {
  type Message,
  type PermissionSettings,
  type PermissionsInForce,
  pairAfter,
  RESERVE_MODEL,
  type SandboxPolicy,
  type Settings,
  type TurnParams,
} from "../../../codex/app-server/protocol.ts";
import { completePair } from "../../../domain/catalog.ts";
import { type Pair, samePair } from "../../../domain/pairs.ts";
import type {
  NotificationHandlers,
  RequestHandlers,
  Step,
  ThreadState,
  Unanswered,
} from "./state.ts";

// Follows the thread's settings, and tells a pair that the user picks from one that only echoes.

export const PICK_REQUESTS: RequestHandlers = {
  "thread/settings/update"({ thread, actions }, { id, params }) {
    const before = thread.pair;
    const namesPair = !!(params.model ?? params.effort);
    if (params.serviceTier !== undefined && !namesPair) actions.push({ type: "tierChosen" });
    const picked = pairAfter(before, params);
    if (namesPair && !isReserveMove(thread, picked)) {
      const method = "thread/settings/update";
      thread.unanswered = [...thread.unanswered, { id, method, picked, before }];
      if (thread.turn) thread.turn.nextStep = undefined;
    }
    applySettings(thread, params);
    return false;
  },
};

export function onPickReply(
  step: Step,
  { picked, before }: Extract<Unanswered, { picked: Pair }>,
  { error }: Message,
): void {
  if (error) step.thread.pair = before;
  else pick(step, picked);
}

/**
 * The UI announces its user's picks, and its turns repeat the thread's pair. An editor's turns
 * repeat whatever it last asked for, so there a pick is a pair that it has not asked for before.
 */
export function takeTurnSettings(step: Step, params: TurnParams): void {
  const { thread } = step;
  const { pair, asked, planning, catalog } = thread;
  const next = pairAfter(asked, params);
  const isReserve = !!(params.model ?? params.collaborationMode) && isReserveMove(thread, next);
  applySettings(thread, params);
  if (params.turnTrigger) return;
  thread.asked = next;
  if (isReserve) return;
  const isNew = (old: Pair): boolean =>
    !samePair(completePair(next, catalog), completePair(old, catalog));
  // Plan mode comes and goes with an effort of its own.
  const isToggle = planning !== thread.planning && next.model === asked.model;
  if (isNew(asked) && isNew(pair) && !isToggle) pick(step, thread.pair);
  else thread.pair = pair;
}

export function applySettings(thread: ThreadState, settings: Settings): void {
  const pair = pairAfter(thread.pair, settings);
  if (thread.pair.model !== RESERVE_MODEL && pair.model === RESERVE_MODEL) {
    thread.beforeReserve = thread.pair;
  }
  thread.pair = pair;
  if (settings.serviceTier !== undefined) thread.tier = settings.serviceTier ?? undefined;
  if (settings.collaborationMode) thread.planning = settings.collaborationMode.mode === "plan";
}

/** A profile goes by its name, since the nearest policy lacks its rules. */
export function permissionsToKeep(
  { activePermissionProfile: profile, approvalPolicy, approvalsReviewer }: PermissionsInForce,
  policy: SandboxPolicy | undefined,
): PermissionSettings {
  const sandbox = profile ? { permissions: profile.id } : { sandboxPolicy: policy ?? null };
  return { ...sandbox, approvalPolicy, approvalsReviewer };
}

export const SETTINGS_NOTIFICATIONS: NotificationHandlers<unknown> = {
  "thread/settings/updated"({ thread }, { threadSettings }) {
    applySettings(thread, threadSettings);
    thread.permissions = permissionsToKeep(threadSettings, threadSettings.sandboxPolicy);
    thread.run = { ...thread.run, cwd: threadSettings.cwd, provider: threadSettings.modelProvider };
  },
  // A resume repeats an old count.
  "thread/tokenUsage/updated"({ thread }, { tokenUsage }) {
    if (!thread.turn) thread.history = { ...thread.history, tokens: tokenUsage.last.totalTokens };
  },
  "thread/goal/updated"({ thread }, { goal }) {
    const { status } = goal;
    // Codex may tell of the goal's use just before our pause takes effect.
    const isOurs =
      thread.goalStop === "paused" &&
      (status === "paused" || (status === "active" && thread.pursuesGoal));
    if (!isOurs) thread.goalStop = status === "usageLimited" ? status : undefined;
    thread.pursuesGoal = status === "active";
  },
  "thread/goal/cleared"({ thread }) {
    Object.assign(thread, { pursuesGoal: false, goalStop: undefined });
  },
};

function pick({ thread, actions }: Step, pair: Pair): void {
  thread.usual = pair;
  actions.push({ type: "hold", pair });
}

/** A client goes to the reserve model by itself, and comes back to a model that it was on. */
function isReserveMove({ pair, beforeReserve, usual }: ThreadState, { model }: Pair): boolean {
  if (model === RESERVE_MODEL) return true;
  if (pair.model !== RESERVE_MODEL) return false;
  return !beforeReserve || model === beforeReserve.model || model === usual?.model;
}
