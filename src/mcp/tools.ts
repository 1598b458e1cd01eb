import type {
  CallToolResult,
  Tool as ListedTool,
  ReadResourceResult,
} from "@modelcontextprotocol/server";
import * as z from "zod/mini";
import { formatReply, parseHookEvent } from "../codex/hook-wire.ts";
import { adoptHostBinary, type CallMeta, callerOf, projectOf } from "../codex/mcp-meta.ts";
import { configForRun } from "../codex/off-switch.ts";
import type { CodexRun } from "../codex/run.ts";
import { type FooterState, STATUS_LINE_STATE } from "../codex/status-line.ts";
import { type Config, defaultConfig } from "../config/schema.ts";
import { errorCode, errorMessage, TokenXError } from "../domain/errors.ts";
import { onResidentEvent } from "../hooks/resident.ts";
import { log } from "../system/log.ts";
import { RecentMap } from "../system/recent.ts";
import { openContext } from "../turn/context.ts";
import { drawFooter, FOOTER_URI } from "./footer.ts";
import type { Tool, ToolContext } from "./tool.ts";
import { assignmentTool } from "./tools/assignment.ts";
import { delegateTool } from "./tools/delegate.ts";
import { solConsultTool } from "./tools/sol-consult.ts";

const TOOLS: Tool[] = [assignmentTool, solConsultTool, delegateTool];

/** Codex calls this one for resident hooks, and finds the status line by it. No model sees it. */
const HOOK_TOOL: ListedTool = {
  name: "hook",
  title: "TokenX",
  inputSchema: { type: "object" },
  _meta: {
    ui: { visibility: [] },
    "openai/ui": { entrypoints: [{ type: "statusline", resourceUri: FOOTER_URI }] },
  },
};

export function listTools(): ListedTool[] {
  const config = configOrDefault();
  const listed = TOOLS.filter((tool) => config.enabled && tool.listed(config));
  return [HOOK_TOOL, ...listed.map(describe)];
}

export async function callTool(
  name: string,
  args: Record<string, unknown>,
  meta: CallMeta,
  call: Pick<ToolContext, "signal" | "progress">,
): Promise<CallToolResult> {
  adoptHostBinary(meta);
  try {
    const text = await (name === HOOK_TOOL.name
      ? runHook(args, meta, call.signal)
      : runTool(name, args, { ...callerOf(meta), ...call, ...(await openContext(runOf(meta))) }));
    return { content: [{ type: "text", text }] };
  } catch (error) {
    void log("tool-failed", { code: errorCode(error) });
    return { content: [{ type: "text", text: errorMessage(error) }], isError: true };
  }
}

export function readResource(
  uri: string | undefined,
  meta: Record<string, unknown>,
): ReadResourceResult {
  if (uri !== FOOTER_URI) throw new TokenXError("invalid_input", "TokenX has no such resource.");
  const state = (meta[STATUS_LINE_STATE] ?? {}) as FooterState;
  const text = drawFooter(state, transcripts.get(state.thread?.id ?? ""));
  return { contents: [{ uri, mimeType: "application/json", text }] };
}

async function runHook(args: object, meta: CallMeta, signal: AbortSignal): Promise<string> {
  const event = parseHookEvent(
    Object.assign(args, { thread_id: meta.threadId, workspace_cwd: projectOf(meta) }),
  );
  if (meta.threadId && event.transcript_path) transcripts.set(meta.threadId, event.transcript_path);
  return formatReply(event, await onResidentEvent(event, signal));
}

/** By thread. Codex names the transcript to a hook, but not to a tool. */
const transcripts = new RecentMap<string>();

function runOf(meta: CallMeta): CodexRun {
  const transcript = transcripts.get(meta.threadId ?? "");
  return { cwd: projectOf(meta), threadId: meta.threadId, transcript, resident: true };
}

async function runTool(
  name: string,
  args: Record<string, unknown>,
  context: ToolContext,
): Promise<string> {
  const tool = TOOLS.find((candidate) => candidate.name === name);
  if (!tool || !context.config.enabled || !tool.listed(context.config)) {
    throw new TokenXError("tool_off", `${name} is switched off. Go on without it.`);
  }
  if (!context.isRoot) {
    throw new TokenXError("not_root", `${name} is for the root agent only. Go on without it.`);
  }
  return tool.call(args, context);
}

function describe({ name, description, input, readOnly }: Tool): ListedTool {
  const { $schema, ...schema } = z.toJSONSchema(input, { io: "input" });
  const inputSchema = schema as ListedTool["inputSchema"];
  return { name, description, inputSchema, annotations: { readOnlyHint: readOnly } };
}

// Codex lists tools once a thread, and a config that is broken now may be mended before it ends.
function configOrDefault(): Config {
  try {
    return configForRun();
  } catch {
    return defaultConfig();
  }
}
