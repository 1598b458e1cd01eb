import { once } from "node:events";
import { createInterface } from "node:readline";
import type { TokenUsage } from "../../domain/usage.ts";
import { NO_USAGE } from "../../domain/usage.ts";
import { type GroupOptions, spawnGroup } from "../../system/process-group.ts";
import { codexBinary } from "../binary.ts";
import { type Settings, settingsArgs } from "../settings-args.ts";

export interface ExecItem {
  type: string;
  text?: string;
  message?: string;
  command?: string;
  exit_code?: number | null;
  status?: string;
  changes?: { path: string; kind: string }[];
}

/** One line of `codex exec --json`. */
export type ExecEvent =
  | { type: "thread.started" | "turn.started" | "turn.completed" }
  | { type: "item.started" | "item.updated" | "item.completed"; item: ExecItem }
  | { type: "turn.failed"; error: { message: string } }
  | { type: "error"; message: string };

export interface ExecRequest extends GroupOptions {
  /** Flags after `exec --json --ephemeral --skip-git-repo-check`. */
  args?: string[];
  settings: Settings;
  /** The prompt. It travels on stdin only. */
  input: string;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  onEvent?: (event: ExecEvent) => void;
  /** Hears of each tool call by the model, even of a tool that does not exist. */
  onToolCall?: () => void;
}

export interface ExecResult {
  end: "completed" | "failed" | "timeout" | "cancelled";
  /** The model's last message. */
  text: string;
  /** The sum over all responses, however the run ended. */
  usage: TokenUsage;
  /** Codex's words on a failure. They can quote the input or a path, so they are never stored. */
  error: string;
}

// The JSON events hide a call of an unknown tool, and the usage of a turn that does not complete.
// Codex's text-free telemetry events, sent to stderr, have both.
const LOG_FILTER = "off,codex_otel.trace_safe=info";
const TELEMETRY = " codex_otel.trace_safe: ";
const MAX_ERROR_CHARS = 2_000;

/** Runs one ephemeral turn of Codex. When it returns, that Codex and its process group are gone. */
export async function runExec(request: ExecRequest): Promise<ExecResult> {
  const start = Date.now();
  const result = await runOnce(request);
  // A release that lacks a feature refuses to start over its name, and has nothing to switch off.
  const unknown = /^Error: Unknown feature flag: (\w+)/.exec(result.error)?.[1];
  const { [`features.${unknown}`]: value, ...settings } = request.settings;
  if (value !== false) return result;
  return runExec({ ...request, settings, timeoutMs: request.timeoutMs - (Date.now() - start) });
}

async function runOnce(request: ExecRequest): Promise<ExecResult> {
  const { args = [], settings, input, timeoutMs, signal, cwd } = request;
  const result: ExecResult = { end: "cancelled", text: "", usage: { ...NO_USAGE }, error: "" };
  if (signal?.aborted) return result;
  const { child, kill } = spawnGroup(
    codexBinary(),
    ["exec", "--json", "--ephemeral", "--skip-git-repo-check", ...args, ...settingsArgs(settings)],
    { cwd, env: { ...(request.env ?? process.env), RUST_LOG: LOG_FILTER, NO_COLOR: "1" } },
  );
  let end: ExecResult["end"] | undefined;
  const stop = (reason: ExecResult["end"]): void => {
    end ??= reason;
    kill();
  };
  const cancel = (): void => stop("cancelled");
  const deadline = setTimeout(stop, timeoutMs, "timeout");
  signal?.addEventListener("abort", cancel);

  let stderr = "";
  createInterface({ input: child.stderr }).on("line", (line) => {
    if (!line.includes(TELEMETRY)) stderr = `${stderr}\n${line}`.slice(-MAX_ERROR_CHARS);
    else if (line.includes('"codex.tool_call_received"')) request.onToolCall?.();
    else if (line.includes("response.completed")) addUsage(result.usage, line);
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    const event = parseEvent(line);
    if (!event) return;
    if (event.type === "item.completed" && event.item.type === "agent_message") {
      result.text = event.item.text ?? "";
    }
    if (event.type === "turn.failed") result.error = event.error.message;
    if (event.type === "turn.failed") end ??= "failed";
    if (event.type === "turn.completed") end ??= "completed";
    request.onEvent?.(event);
  });
  child.stdin.on("error", () => {}).end(input);
  try {
    await once(child, "close");
  } finally {
    clearTimeout(deadline);
    signal?.removeEventListener("abort", cancel);
    kill();
  }
  const error = end ? result.error : (/^Error.*(\n.+)*/m.exec(stderr)?.[0] ?? stderr.trim());
  return { ...result, end: end ?? "failed", error };
}

function parseEvent(line: string): ExecEvent | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function addUsage(usage: TokenUsage, line: string): void {
  const count = (name: string): number =>
    Number(new RegExp(` ${name}_token_count=(\\d+)`).exec(line)?.[1] ?? 0);
  usage.inputTokens += count("input");
  usage.cachedInputTokens += count("cached");
  usage.cacheWriteTokens += count("cache_write");
  usage.outputTokens += count("output");
}
