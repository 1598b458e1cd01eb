import { TokenXError } from "../domain/errors.ts";
import { isTable } from "../system/merge.ts";

export interface HookEvent {
  hook_event_name: string;
  session_id: string;
  turn_id: string;
  model: string;
  cwd: string;
  /** The project, where `cwd` is a tool's own working folder. */
  workspace_cwd?: string | null | undefined;
  transcript_path?: string | null | undefined;
  /** Only command hooks get this, and only in a child. */
  agent_id?: string | null | undefined;
  /** Only resident hooks get this. It differs from `session_id` in a child and in a review. */
  thread_id?: string | null | undefined;
  prompt: string;
  source?: string | null | undefined;
  reason?: string | null | undefined;
  tool_name: string;
  tool_input?: unknown;
  review_only?: boolean | null | undefined;
}

/** Not a zod schema: building one takes a tenth of the time that the guard adds to Node's start. */
export function parseHookEvent(input: unknown): HookEvent {
  if (!isTable(input)) throw invalidEvent("It must be an object");
  const event: Record<string, unknown> = Object.assign({}, DEFAULTS, input);
  for (const name of NEEDED) {
    if (typeof event[name] !== "string") throw invalidEvent(`${name}: expected a string`);
  }
  for (const [name, type] of OPTIONAL) {
    const value = event[name];
    if (value != null && typeof value !== type) throw invalidEvent(`${name}: expected a ${type}`);
  }
  if (!event.session_id) throw invalidEvent("session_id: expected an id");
  return event as unknown as HookEvent;
}

const DEFAULTS = { turn_id: "unknown", model: "", cwd: ".", prompt: "", tool_name: "" };
const NEEDED = ["hook_event_name", "session_id", ...Object.keys(DEFAULTS)];
const OPTIONAL = Object.entries({
  workspace_cwd: "string",
  transcript_path: "string",
  agent_id: "string",
  thread_id: "string",
  source: "string",
  reason: "string",
  review_only: "boolean",
});

const invalidEvent = (fault: string): TokenXError =>
  new TokenXError("invalid_input", `The hook event is invalid. ${fault}.`);

/** The id of the child or review thread that the event comes from; undefined in the root. */
export const subthreadOf = ({ agent_id, thread_id, session_id }: HookEvent): string | undefined =>
  agent_id || (thread_id && thread_id !== session_id ? thread_id : undefined);

export const toolArguments = ({ tool_input }: HookEvent): Record<string, unknown> =>
  typeof tool_input === "object" && tool_input !== null ? { ...tool_input } : {};

const AGENT_TOOL =
  /^(?!mcp__).*(spawn_agent|followup_task|send_input|resume_agent|wait_agent|close_agent|interrupt_agent)$/;

/** The tool's name without its namespace, which users can rename. */
export const toolOf = ({ tool_name }: HookEvent): string =>
  AGENT_TOOL.exec(tool_name)?.[1] ?? tool_name;

/** What a handler wants done. */
export interface HookResult {
  /** For the model; it costs tokens. */
  context?: string | undefined;
  /** One line for the user. */
  notice?: string | undefined;
  /** Stops the prompt or the tool call, for this reason. */
  block?: string | undefined;
  /** Replaces the tool's arguments. */
  input?: Record<string, unknown> | undefined;
}

export function formatReply(
  event: HookEvent,
  { context, notice, block, input }: HookResult,
): string {
  const hookEventName = event.hook_event_name;
  const isTool = hookEventName === "PreToolUse";
  const specific = {
    ...(context && { additionalContext: context }),
    ...(input && { permissionDecision: "allow", updatedInput: input }),
    ...(isTool && block && { permissionDecision: "deny", permissionDecisionReason: block }),
  };
  return JSON.stringify({
    ...(notice && { systemMessage: notice.replace(/\s*\n\s*/g, " ") }),
    ...(!isTool && block && { decision: "block", reason: block }),
    ...(Object.keys(specific).length > 0 && { hookSpecificOutput: { hookEventName, ...specific } }),
  });
}
