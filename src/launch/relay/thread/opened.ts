import type { OpenResult } from "../../../codex/app-server/protocol.ts";
import { permissionsToKeep } from "./picks.ts";
import { newTurn } from "./running.ts";
import type { ThreadState } from "./state.ts";

type Known = Pick<ThreadState, "inUi" | "catalog" | "history" | "usual" | "unlimited">;

export function newThreadState(
  result: OpenResult,
  { flags, ...known }: Known & { flags: string[] },
): ThreadState {
  const { id, ephemeral, status } = result.thread;
  const pair = { model: result.model, effort: result.reasoningEffort ?? "" };
  return {
    ...known,
    id,
    run: { cwd: result.cwd, flags, provider: result.modelProvider, threadId: id, appServer: true },
    ephemeral: ephemeral === true,
    transcript: result.thread.path ?? undefined,
    closing: false,
    keepsPair: false,
    phase: { name: "passing" },
    turn: status?.type === "active" ? newTurn("", { pair }) : undefined,
    waiting: [],
    queue: [],
    queueStopped: false,
    unanswered: [],
    pair,
    asked: pair,
    tier: result.serviceTier ?? undefined,
    permissions: permissionsToKeep(result, result.sandbox),
    planning: false,
    pursuesGoal: false,
    children: {},
    said: [],
    idleTurns: 0,
    serial: 0,
  };
}
