import type { Pair } from "../../domain/pairs.ts";

// The parts of the app-server protocol that the relay reads or writes. All else passes unread.

export interface Message<Params = ThreadParams> {
  id?: number | string;
  method?: string;
  params: Params;
  result?: unknown;
  error?: { message: string };
}

export interface ThreadParams {
  threadId: string;
}

export interface WireThread {
  id: string;
  cwd: string;
  name?: string | null;
  path?: string | null;
  model?: string | null;
  reasoningEffort?: string | null;
  ephemeral?: boolean;
  threadSource?: string | null;
  parentThreadId?: string | null;
  forkedFromId?: string | null;
  source?: string | object;
  status?: { type: string };
}

export interface InitializeParams {
  clientInfo?: { name?: string };
  capabilities?: { experimentalApi?: boolean } | null;
}

/** `thread/start`, `thread/resume` and `thread/fork`. */
export interface OpenParams {
  model?: string | null;
  config?: { model?: string; model_reasoning_effort?: string } | null;
}

export interface OpenResult {
  thread: WireThread;
  model: string;
  modelProvider: string;
  reasoningEffort?: string | null;
  serviceTier?: string | null;
}

/** What `turn/start`, `thread/settings/update` and `thread/settings/updated` have in common. */
export interface Settings {
  model?: string | null;
  effort?: string | null;
  serviceTier?: string | null;
  collaborationMode?: {
    mode: string;
    settings: { model: string; reasoning_effort?: string | null };
  } | null;
}

export interface TurnParams extends ThreadParams, Settings {
  input: { type: string; text?: string }[];
  turnTrigger?: string | null;
  outputSchema?: unknown;
  toolOutput?: unknown;
  additionalContext?: Record<string, { kind: string; value: string }> | null;
}

export interface ReviewParams extends ThreadParams {
  target: { instructions?: string };
}

export interface GoalParams extends ThreadParams {
  objective?: string | null;
  status?: string | null;
}

export const UI_CLIENT = "codex-tui";

/** A child, or a thread that the client keeps for itself, as the UI does for titles. */
export const isHiddenThread = ({ source, ...thread }: WireThread): boolean =>
  !!thread.parentThreadId ||
  (typeof source === "object" && "subAgent" in source) ||
  (thread.ephemeral === true && (thread.threadSource ?? "user") !== "user");

/** The text of a turn that a person started. Editors name no trigger. */
export function promptOf(turn: TurnParams): string | undefined {
  const byUser = turn.turnTrigger ? turn.turnTrigger === "user" : !turn.outputSchema;
  if (!byUser || turn.toolOutput || turn.input.length === 0) return undefined;
  // Few models take audio, and the user has picked one that does.
  if (turn.input.some(({ type }) => /audio$/i.test(type))) return undefined;
  return turn.input.flatMap(({ type, text }) => (type === "text" ? [text] : [])).join("\n");
}

/** The pair that a thread is on after these settings. An empty effort is the model's default. */
export function pairAfter(before: Pair, { model, effort, collaborationMode }: Settings): Pair {
  const mode = collaborationMode?.settings;
  if (mode) return { model: mode.model, effort: mode.reasoning_effort ?? "" };
  return { model: model ?? before.model, effort: effort ?? before.effort };
}

/** Sets the pair in the collaboration mode too, since that takes precedence. */
export function withPair<Params extends Settings>(params: Params, { model, effort }: Pair): Params {
  const mode = params.collaborationMode;
  const settings = { ...mode?.settings, model, reasoning_effort: effort };
  return { ...params, model, effort, ...(mode && { collaborationMode: { ...mode, settings } }) };
}

interface WireTurn {
  id: string;
  status: "inProgress" | "failed";
}

export function wireTurn(id: string, status: WireTurn["status"], failure?: string): WireTurn {
  const error = failure === undefined ? null : { message: failure };
  const empty = { items: [], itemsView: "notLoaded", error };
  return { id, status, ...empty };
}

export const turnNotification = (threadId: string, turn: WireTurn): object => ({
  method: turn.status === "inProgress" ? "turn/started" : "turn/completed",
  params: { threadId, turn },
});

let notices = 0;

/** One line for the user. The UI folds a warning out of sight, but shows a hook's line in place. */
export function noticeFor(client: string | undefined, threadId: string, text: string): object {
  if (client !== UI_CLIENT) return { method: "warning", params: { threadId, message: text } };
  const now = Math.floor(Date.now() / 1000);
  const run = {
    ...{ id: `tokenx:${++notices}`, eventName: "userPromptSubmit", handlerType: "command" },
    ...{ executionMode: "sync", scope: "turn", source: "user", sourcePath: process.execPath },
    ...{ displayOrder: 0, status: "completed", statusMessage: null },
    ...{ startedAt: now, completedAt: now, durationMs: 0, entries: [{ kind: "warning", text }] },
  };
  return { method: "hook/completed", params: { threadId, turnId: null, run } };
}
