import { fileURLToPath } from "node:url";
import { RecentMap } from "../system/recent.ts";

/** Asks Codex to describe the caller's sandbox in each call's `_meta`. */
export const SANDBOX_CAPABILITY = "codex/sandbox-state-meta";

export interface CallMeta {
  threadId?: string;
  progressToken?: string | number;
  "codex/sandbox-state"?: { sandboxCwd?: string; permissionProfile?: unknown };
  "codex/sandbox-launcher"?: { codexExecutable?: string };
  /** Only on a call by the model. */
  "x-codex-turn-metadata"?: {
    session_id?: string;
    thread_id?: string;
    turn_id?: string;
    model?: string;
    sandbox_mode?: string;
  };
}

export interface Caller {
  sessionId: string;
  turnId: string;
  isRoot: boolean;
  model: string;
  project: string;
  sandboxMode: string | undefined;
  meta: CallMeta;
}

export function callerOf(meta: CallMeta): Caller {
  const turn = meta["x-codex-turn-metadata"] ?? {};
  const sessionId = turn.session_id ?? "";
  return {
    sessionId,
    turnId: turn.turn_id ?? "unknown",
    isRoot: sessionId !== "" && sessionId === (turn.thread_id ?? meta.threadId),
    model: turn.model ?? "",
    project: projectOf(meta),
    sandboxMode: turn.sandbox_mode,
    meta,
  };
}

export function projectOf(meta: CallMeta): string {
  const cwd = meta["codex/sandbox-state"]?.sandboxCwd ?? process.cwd();
  if (!cwd.startsWith("file:")) return cwd;
  return folders.get(cwd) ?? folders.set(cwd, fileURLToPath(cwd));
}

const folders = new RecentMap<string>();

/** From here on this process calls the very Codex that runs it, whatever is on PATH. */
export function adoptHostBinary(meta: CallMeta): void {
  const binary = meta["codex/sandbox-launcher"]?.codexExecutable;
  if (binary && binary !== process.env.TOKENX_CODEX) process.env.TOKENX_CODEX = binary;
}
