import { once } from "node:events";
import type { Readable } from "node:stream";
import type { ModelChoice } from "../../domain/pairs.ts";
import type { TokenUsage } from "../../domain/usage.ts";
import { NO_USAGE } from "../../domain/usage.ts";
import { splitLines } from "../../system/lines.ts";
import { type GroupOptions, spawnGroup } from "../../system/process-group.ts";
import { codexBinary } from "../binary.ts";
import { withoutTokenRefresh } from "../login.ts";
import { type SettingFlags, settingsArgs } from "../settings-args.ts";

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
  binary?: string;
  /** False stops the run at its first failed request. */
  retries?: boolean;
  /** Flags after `exec --json --ephemeral --skip-git-repo-check`. */
  args?: string[];
  settings: SettingFlags;
  /** Values for a release that refuses the shape of one in `settings`. */
  olderShapes?: SettingFlags;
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
  /** The pair of the last response, which a company's config can have changed. */
  ran?: Partial<ModelChoice>;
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
  const settings = mendedSettings(request, result.error);
  if (!settings) return result;
  return runExec({ ...request, settings, timeoutMs: request.timeoutMs - (Date.now() - start) });
}

/** Other settings to try, where this release of Codex refused to start over one of these. */
function mendedSettings(
  { settings, olderShapes }: ExecRequest,
  error: string,
): SettingFlags | undefined {
  // A release that lacks a feature has nothing to switch off.
  const unknown = /^Error: Unknown feature flag: (\w+)/.exec(error)?.[1];
  const { [`features.${unknown}`]: value, ...others } = settings;
  if (value === false) return others;
  const key = /^Error loading config.*\nin `(.+)`/.exec(error)?.[1] ?? "";
  const older = olderShapes?.[key];
  return older && older !== settings[key] ? { ...settings, [key]: older } : undefined;
}

async function runOnce(request: ExecRequest): Promise<ExecResult> {
  const { args = [], settings, input, timeoutMs, signal, cwd } = request;
  const result: ExecResult = { end: "cancelled", text: "", usage: { ...NO_USAGE }, error: "" };
  if (signal?.aborted) return result;
  const { child, kill } = spawnGroup(
    request.binary ?? codexBinary(),
    ["exec", "--json", "--ephemeral", "--skip-git-repo-check", ...args, ...settingsArgs(settings)],
    { cwd, env: { ...withoutTokenRefresh(request.env), RUST_LOG: LOG_FILTER, NO_COLOR: "1" } },
  );
  let end: ExecResult["end"] | undefined;
  const stop = (reason: ExecResult["end"]): void => {
    end ??= reason;
    kill();
  };
  const cancel = (): void => stop("cancelled");
  const deadline = setTimeout(stop, timeoutMs, "timeout");
  signal?.addEventListener("abort", cancel);

  const stopRetry = (cause: string | undefined): void => {
    if (!cause || request.retries !== false || end) return;
    result.error = cause;
    stop("failed");
  };

  let stderr = "";
  onLines(child.stderr, (line) => {
    if (!line.includes(TELEMETRY)) stderr = `${stderr}\n${line}`.slice(-MAX_ERROR_CHARS);
    else if (line.includes('"codex.tool_call_received"')) request.onToolCall?.();
    else if (line.includes(" error.message=")) stopRetry(failureIn(line));
    else if (line.includes("response.completed")) addResponse(result, line);
  });
  onLines(child.stdout, (line) => {
    const event = parseEvent(line);
    if (!event) return;
    if (event.type === "item.completed" && event.item.type === "agent_message") {
      result.text = event.item.text ?? "";
    }
    if (event.type === "error")
      stopRetry(/^Reconnecting[^(]*\(?(.*?)\)?$/s.exec(event.message)?.[1]);
    if (event.type === "turn.failed" && !end) result.error = event.error.message;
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

const onLines = (stream: Readable, onLine: (line: string) => void): void =>
  void stream.on(
    "data",
    splitLines((line) => onLine(String(line))),
  );

// Codex repeats these requests before its JSON events tell of a failure.
function failureIn(line: string): string | undefined {
  const message = / error\.message="?(.*?)"? (?:[a-z_]+\.[\w.]+|attempt)=/.exec(line)?.[1];
  if (line.includes('"codex.sse_event"')) return message;
  if (!line.includes('"codex.api_request"') || !line.includes('"/responses"')) return undefined;
  const status = /status_code=(\d+)/.exec(line)?.[1];
  if (!status) return message;
  return /^(401|5..)$/.test(status) ? `The provider answered HTTP ${status}.` : undefined;
}

function parseEvent(line: string): ExecEvent | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function addResponse(result: ExecResult, line: string): void {
  const { usage } = result;
  const field = (name: string): string | undefined =>
    new RegExp(` ${name}="?([^\\s"]+)`).exec(line)?.[1];
  result.ran = { model: field("model"), effort: field("model_reasoning_effort") };
  const count = (name: string): number => Number(field(`${name}_token_count`)) || 0;
  usage.inputTokens += count("input");
  usage.cachedInputTokens += count("cached");
  usage.cacheWriteTokens += count("cache_write");
  usage.outputTokens += count("output");
}
