import { basename } from "node:path";
import type { ExecResult } from "../codex/exec/run.ts";
import type { CallOutcome, CallRequest, Workplace } from "./call.ts";
import { causeOf, runWorkerExec } from "./exec.ts";
import type { Failure } from "./failure.ts";
import { hiddenFiles } from "./sandbox/hidden-files.ts";
import { hiding } from "./sandbox/permissions.ts";

/** A real worker: its own `codex exec` on DeepSeek, with a shell in the project. */
export async function callAgent(
  { pair, prompt, schema, key, config, policy, signal, progress }: CallRequest,
  { project, permissions }: Workplace,
): Promise<CallOutcome> {
  const commands: string[] = [];
  const patched: string[] = [];
  let toolCalls = 0;
  const result = await runWorkerExec({
    pair,
    key,
    project,
    policy,
    signal,
    baseUrl: config.workers.baseUrl,
    permissions: hiding(permissions, hiddenFiles(project, key)),
    input: prompt,
    outputSchema: schema,
    timeoutMs: config.workers.timeoutMs,
    onCommand(command) {
      commands.push(command);
      progress(`$ ${command}`);
    },
    onPatch(paths) {
      patched.push(...paths);
      progress(`patched ${paths.map((path) => basename(path)).join(", ")}`);
    },
    onToolCall: () => toolCalls++,
    onRetry: () => progress("the request failed, trying again"),
  });
  const failure = failureOf(result);
  return {
    usage: result.usage,
    toolCalls,
    commands,
    patched,
    ...(failure ? { failure } : { text: result.text }),
  };
}

function failureOf({ end, text, error }: ExecResult): Failure | undefined {
  if (end === "completed") return text.trim() ? undefined : { cause: "empty" };
  return end === "failed" ? { cause: causeOf(error) ?? end, detail: error } : { cause: end };
}
