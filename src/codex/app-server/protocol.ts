import type { Pair } from "../../domain/pairs.ts";
import type { TokenUsage } from "../../domain/usage.ts";

// The parts of the app-server protocol that the relay reads or writes. All else passes unread.
// test/codex/protocol.test.ts checks these types against the ones that Codex generates.

/** The client's requests that the relay reads, or makes itself. */
export interface ClientRequests {
  initialize: InitializeParams;
  "thread/start": OpenParams & { ephemeral?: boolean | null };
  "thread/resume": OpenParams & ThreadParams & { excludeTurns?: boolean };
  "thread/compact/start": ThreadParams;
  "thread/shellCommand": ThreadParams & { command: string };
  "thread/inject_items": ThreadParams & { items: unknown[] };
  "thread/backgroundTerminals/clean": ThreadParams;
  "thread/fork": OpenParams & ThreadParams;
  "thread/settings/update": ThreadParams & Settings & PermissionSettings;
  "thread/goal/set": GoalParams;
  "thread/unsubscribe": ThreadParams;
  "thread/archive": ThreadParams;
  "thread/queue/add": ThreadParams & Omit<QueuedPrompt, "id">;
  "thread/queue/list": ThreadParams & { cursor?: string | null };
  "thread/queue/update": ThreadParams & { queuedSubmissionId: string; input: UserInput[] };
  "thread/queue/delete": ThreadParams & { queuedSubmissionId: string };
  "thread/queue/reorder": ThreadParams & { queuedSubmissionIds: string[] };
  "thread/queue/start": ThreadParams & { queuedSubmissionId?: string | null };
  "turn/start": TurnParams;
  "turn/steer": ThreadParams & { expectedTurnId: string; input: UserInput[] };
  "turn/interrupt": ThreadParams & { turnId: string };
  "turn/settings/update": ThreadParams & { turnId: string; effort?: string | null };
  "thread/increment_elicitation": ThreadParams;
  "thread/decrement_elicitation": ThreadParams;
  "review/start": ReviewParams;
}

/** The server's notifications that the relay reads. Each also names its thread. */
export interface ServerNotifications {
  error: { error: TurnFailure; willRetry: boolean };
  "hook/completed": { run: { entries: { text: string }[] } };
  "item/started": { item: WireItem };
  "item/completed": { item: WireItem };
  "item/commandExecution/terminalInteraction": { itemId: string; stdin: string };
  "thread/closed": ThreadParams;
  "thread/goal/cleared": ThreadParams;
  "thread/goal/updated": { goal: { status: string } };
  "thread/settings/updated": {
    threadSettings: Settings &
      PermissionsInForce & { sandboxPolicy: SandboxPolicy } & {
        cwd: string;
        modelProvider: string;
      };
  };
  "thread/status/changed": { status: { type: string; activeFlags?: string[] } };
  "thread/tokenUsage/updated": {
    tokenUsage: {
      last: Omit<TokenUsage, "cacheWriteTokens"> & {
        cacheWriteInputTokens?: number;
        totalTokens: number;
      };
      total: { totalTokens: number };
    };
  };
  "turn/started": { turn: WireTurn };
  "turn/completed": { turn: WireTurn };
}

export interface Message<Params = ThreadParams> {
  id?: number | string;
  method?: string;
  params?: Params;
  result?: unknown;
  error?: { code?: number; message: string };
}

export interface ThreadParams {
  threadId: string;
}

export interface WireThread {
  id: string;
  cwd: string;
  name?: string | null;
  path?: string | null;
  modelProvider?: string;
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
  capabilities?: { experimentalApi?: boolean; optOutNotificationMethods?: string[] | null } | null;
}

/** `thread/start`, `thread/resume` and `thread/fork`. */
export interface OpenParams {
  cwd?: string | null;
  modelProvider?: string | null;
  model?: string | null;
  config?: Record<string, unknown> | null;
}

/** The sandbox is set by the name of a permission profile, or else by a policy. */
export interface PermissionSettings extends Approvals {
  permissions?: string | null;
  sandboxPolicy?: SandboxPolicy | null;
}

export interface PermissionsInForce extends Approvals {
  activePermissionProfile?: { id: string } | null;
}

// These are only ever handed back to Codex.
export type SandboxPolicy = { type: string };
interface Approvals {
  approvalPolicy?: unknown;
  approvalsReviewer?: unknown;
}

export interface OpenResult extends PermissionsInForce {
  sandbox?: SandboxPolicy;
  thread: WireThread;
  model: string;
  modelProvider: string;
  cwd: string;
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
  input: UserInput[];
  clientUserMessageId?: string | null;
  responsesapiClientMetadata?: Record<string, string | undefined> | null;
  serviceTierForTurn?: string | null;
  turnTrigger?: string | null;
  outputSchema?: unknown;
  toolOutput?: unknown;
  additionalContext?: Record<string, { kind: string; value: string } | undefined> | null;
}

export interface UserInput {
  type: string;
  text?: string;
}

/** A message, a command, a patch or another tool call. Each type has only its own fields. */
export interface WireItem {
  type: string;
  id: string;
  status?: string | null;
  /** Of a message. Not every model tells its final answer from commentary. */
  phase?: string | null;
  command?: string;
  cwd?: string;
  source?: string;
  exitCode?: number | null;
  aggregatedOutput?: string | null;
  changes?: { path: string }[];
}

export interface QueuedPrompt extends Pick<TurnParams, "input" | "responsesapiClientMetadata"> {
  id: string;
  clientUserMessageId: string;
}

export interface WireTurn {
  id: string;
  status: "inProgress" | "completed" | "interrupted" | "failed";
  error?: TurnFailure | null;
}

/** Of `turn/start` and `review/start`. A goal's has neither field. */
export interface StartResult {
  turn?: WireTurn;
  reviewThreadId?: string;
}

export interface QueuePage {
  data: QueuedPrompt[];
  nextCursor: string | null;
}

export interface TurnFailure {
  message: string;
  codexErrorInfo?: string | object | null;
}

export interface ReviewParams extends ThreadParams {
  target: { type: string; instructions?: string };
  delivery?: string | null;
}

export interface GoalParams extends ThreadParams {
  objective?: string | null;
  status?: string | null;
}

export const UI_CLIENT = "codex-tui";

/** A client moves a thread to this model while the plan's quota is spent, and back afterwards. */
export const RESERVE_MODEL = "gpt-reserve";

/** A child, or a thread that the client keeps for itself, as the UI does for titles. */
export const isHiddenThread = ({ source, ...thread }: WireThread): boolean =>
  !!thread.parentThreadId ||
  (typeof source === "object" && "subAgent" in source) ||
  (thread.ephemeral === true && (thread.threadSource ?? "user") !== "user");

/** A command that the model runs, and not one that the user typed after `!`. */
export const isModelsCommand = ({ type, source }: WireItem): boolean =>
  type === "commandExecution" && source !== "userShell";

export const usageOnWire = (
  last: ServerNotifications["thread/tokenUsage/updated"]["tokenUsage"]["last"],
): TokenUsage => ({ ...last, cacheWriteTokens: last.cacheWriteInputTokens ?? 0 });

/** The text of a turn that a person started. Editors name no trigger. */
export function promptOf(turn: TurnParams): string | undefined {
  const { turnTrigger, outputSchema } = turn;
  const byUser = turnTrigger ? ["user", "queue"].includes(turnTrigger) : !outputSchema;
  if (!byUser) return undefined;
  // Few models take audio, and the user has picked one that does.
  if (turn.input.some(({ type }) => /audio$/i.test(type))) return undefined;
  return turn.input.flatMap(({ type, text }) => (type === "text" ? [text] : [])).join("\n");
}

/** A turn that only goes on with the one before it. */
export const isContinuation = ({ input, toolOutput }: TurnParams): boolean =>
  !!toolOutput || input.length === 0;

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

export function wireTurn(id: string, status: WireTurn["status"], failure?: string): WireTurn {
  const error = failure === undefined ? null : { message: failure };
  const empty = { items: [], itemsView: "notLoaded", error };
  return { id, status, ...empty };
}

export const turnNotification = (threadId: string, turn: WireTurn): Message<object> => ({
  method: turn.status === "inProgress" ? "turn/started" : "turn/completed",
  params: { threadId, turn },
});

let notices = 0;

/** One line for the user. The UI folds a warning out of sight, but shows a hook's line in place. */
export function noticeFor(client: string | undefined, threadId: string, text: string): object {
  if (client !== UI_CLIENT) return { method: "warning", params: { threadId, message: text } };
  const now = Math.floor(Date.now() / 1000);
  const run = {
    id: `tokenx:${++notices}`,
    eventName: "userPromptSubmit",
    handlerType: "command",
    executionMode: "sync",
    scope: "turn",
    source: "user",
    sourcePath: process.execPath,
    displayOrder: 0,
    status: "completed",
    statusMessage: null,
    startedAt: now,
    completedAt: now,
    durationMs: 0,
    entries: [{ kind: "warning", text }],
  };
  return { method: "hook/completed", params: { threadId, turnId: null, run } };
}
