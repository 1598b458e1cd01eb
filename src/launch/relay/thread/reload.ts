import type { Message } from "../../../codex/app-server/protocol.ts";
import { COMPACTION_REFUSED, LIMIT_LIFTED } from "../../backstop.ts";
import { isProvidersFault } from "../../refusal.ts";
import { restartTurn } from "./restart.ts";
import { ownRequest, toClient, toServer } from "./send.ts";
import { type InPhase, PASSING } from "./start.ts";
import { type Request, type RunningTurn, type Step, type TurnWatcher, WITHHOLD } from "./state.ts";

// Codex reads the backstop when it loads a thread. So when the provider cannot compact, the thread
// is loaded again without it, and its turn goes on.

export const watchBackstop: TurnWatcher = {
  "item/started"({ turn }, { item }) {
    if (item.type === "contextCompaction") turn.compacting = true;
  },
  "item/completed"({ turn }, { item }) {
    if (item.type === "contextCompaction") turn.compacting = false;
  },
  error(step, { error, willRetry }, { message }) {
    if (willRetry || !hitBackstop(step) || !isProvidersFault(error)) return undefined;
    step.turn.withheld = [...step.turn.withheld, message];
    return WITHHOLD;
  },
  "turn/completed"(step, { turn: { error } }, { message }) {
    const { thread, turn } = step;
    if (!error || !hitBackstop(step) || !isProvidersFault(error)) return undefined;
    step.actions.push({ type: "pause", refusals: [COMPACTION_REFUSED] });
    thread.turn = undefined;
    const ended = { ...turn, withheld: [...turn.withheld, message] };
    // Codex unloads only an idle thread, and a failed one is idle again only after another turn.
    const request = ownRequest(step, "thread/shellCommand", { command: "exit 0" });
    ask(step, ended, request);
    return WITHHOLD;
  },
};

/** The client sees nothing of the reload. */
export function onReloadNotification(
  step: Step,
  phase: InPhase<"reloading">,
  { method }: Message,
): void {
  if (method !== "turn/completed" || phase.request.method !== "thread/shellCommand") return;
  ask(step, phase.ended, ownRequest(step, "thread/unsubscribe", {}));
}

export function onReloadReply(
  step: Step,
  { request, ended }: InPhase<"reloading">,
  reply: Message,
): void {
  const { thread } = step;
  if (reply.error) {
    thread.phase = PASSING;
    for (const message of ended.withheld) toClient(step, message);
  } else if (request.method === "thread/unsubscribe") {
    ask(
      step,
      ended,
      ownRequest(step, "thread/resume", { ...thread.unlimited, excludeTurns: true }),
    );
  } else if (request.method === "thread/resume") {
    thread.unlimited = undefined;
    // A resumed thread takes the config's permissions, which may be wider than those that it had.
    ask(step, ended, ownRequest(step, "thread/settings/update", thread.permissions));
  } else if (request.method === "thread/settings/update") {
    const change = { pair: ended.pair, reason: "limit_lifted", notice: LIMIT_LIFTED } as const;
    restartTurn({ ...step, turn: ended }, change);
  }
}

// A user's own `/compact` has no start, and fails as in plain Codex.
const hitBackstop = ({ thread, turn }: Step & { turn: RunningTurn }): boolean =>
  !!thread.unlimited &&
  !!turn.compacting &&
  !turn.interrupted &&
  (!!turn.start || thread.pursuesGoal || turn.blockedGoal) &&
  thread.phase.name === "passing";

function ask(step: Step, ended: RunningTurn, request: Request): void {
  step.thread.phase = { name: "reloading", request, ended };
  toServer(step, request);
}
