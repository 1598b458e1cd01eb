import * as z from "zod/mini";
import { validate } from "../domain/validate.ts";

const text = z.nullish(z.string());

const eventSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string().check(z.minLength(1)),
  turn_id: z._default(z.string(), "unknown"),
  model: z._default(z.string(), ""),
  cwd: z._default(z.string(), "."),
  /** The project, where `cwd` is a tool's own working folder. */
  workspace_cwd: text,
  transcript_path: text,
  /** Only command hooks get this, and only in a child. */
  agent_id: text,
  /** Only resident hooks get this. It differs from `session_id` in a child and in a review. */
  thread_id: text,
  prompt: z._default(z.string(), ""),
  source: text,
  reason: text,
  tool_name: z._default(z.string(), ""),
  tool_input: z.optional(z.unknown()),
  review_only: z.nullish(z.boolean()),
});

export type HookEvent = z.infer<typeof eventSchema>;

export const parseHookEvent = (input: unknown): HookEvent =>
  validate("The hook event", eventSchema, input);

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
