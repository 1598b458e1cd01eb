import { realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "shell-quote";
import { makeCallFolder } from "../codex/exec/call-home.ts";
import { type ExecEvent, type ExecRequest, type ExecResult, runExec } from "../codex/exec/run.ts";
import type { Pair } from "../domain/pairs.ts";
import { KEY_VARIABLE } from "./key.ts";
import type { CompanyPolicy } from "./policy/policy.ts";
import { permissionSettings } from "./sandbox/permission-settings.ts";
import { canWrite, hiding, type Permissions } from "./sandbox/permissions.ts";
import { copyForbiddingRules, namingOriginals } from "./sandbox/rules.ts";
import { workerCatalog, workerSettings } from "./settings.ts";

export interface WorkerRequest
  extends Pick<ExecRequest, "input" | "timeoutMs" | "signal" | "onToolCall"> {
  pair: Pair;
  baseUrl: string;
  policy: CompanyPolicy;
  key: string;
  project: string;
  permissions: Permissions;
  outputSchema: object;
  onCommand(command: string): void;
  onPatch(paths: string[]): void;
  onRetry(): void;
}

/**
 * One turn of Codex on another provider. Its home is new, so it has none of the user's login or
 * config and trusts no project. Of their rules it has only those that forbid.
 */
export async function runWorkerExec(request: WorkerRequest): Promise<ExecResult> {
  const { pair, baseUrl, policy, key, project, permissions, input, timeoutMs, signal } = request;
  const { path: home, remove } = makeCallFolder();
  const file = (name: string, value: object): string => {
    writeFileSync(join(home, name), JSON.stringify(value));
    return join(home, name);
  };
  try {
    const catalog = file(
      "catalog.json",
      workerCatalog(pair.model, pair.effort, canWrite(permissions)),
    );
    // Codex loads the system's rules itself, but no `allow` leaves a sandbox that hides a file.
    const sealed = hiding(permissions, [realpathSync(catalog)]);
    const originals = copyForbiddingRules(home, project, policy.forbidden);
    const result = await runExec({
      // Unlike a setting, this flag outranks managed_config.toml.
      args: [`--model=${pair.model}`, "--output-schema", file("schema.json", request.outputSchema)],
      settings: {
        ...workerSettings(baseUrl, pair, policy),
        ...permissionSettings(sealed, project),
        model_catalog_json: catalog,
      },
      input,
      timeoutMs,
      signal,
      cwd: project,
      env: { ...environmentFor(home), [KEY_VARIABLE]: key },
      onToolCall: request.onToolCall,
      onEvent: (event) => report(event, request),
    });
    return { ...result, error: namingOriginals(result.error, originals) };
  } finally {
    remove();
  }
}

/** This process's environment, less all that could log Codex in or redirect its state. */
export function environmentFor(home: string): NodeJS.ProcessEnv {
  const isKept = (name: string): boolean =>
    !/^(OPENAI|CODEX|DEEPSEEK)_/i.test(name) || name === "CODEX_CA_CERTIFICATE";
  const kept = Object.entries(process.env).filter(([name]) => isKept(name));
  return { ...Object.fromEntries(kept), CODEX_HOME: home };
}

function report(event: ExecEvent, { onCommand, onPatch, onRetry }: WorkerRequest): void {
  if (event.type === "error" && event.message.startsWith("Reconnecting")) onRetry();
  if (!("item" in event)) return;
  const { command, changes, status } = event.item;
  if (command && event.type === "item.started") onCommand(scriptOf(command));
  if (changes && status === "completed") onPatch(changes.map(({ path }) => path));
}

/** Codex reports `bash -c SCRIPT`. */
function scriptOf(command: string): string {
  try {
    const [, flag, script, ...rest] = parse(command, (name) => `$${name}`);
    return flag === "-c" && typeof script === "string" && rest.length === 0 ? script : command;
  } catch {
    return command;
  }
}

/** The HTTP status behind one of Codex's failures, where its words give it away. */
export function causeOf(error: string): number | "unreachable" | undefined {
  const status = /^(?:unexpected status|exceeded retry limit, last status:) (\d{3})/.exec(error);
  if (status) return Number(status[1]);
  if (error.includes("currently experiencing high demand")) return 500;
  if (error.startsWith("Connection failed")) return "unreachable";
  // For a 400 alone, Codex gives the response's body and nothing else.
  return error.startsWith("{") ? 400 : undefined;
}
