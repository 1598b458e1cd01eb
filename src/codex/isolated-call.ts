import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { requirePair } from "../domain/catalog.ts";
import type { Pair } from "../domain/pairs.ts";
import { NO_USAGE, type TokenUsage } from "../domain/usage.ts";
import { statePath } from "../system/paths.ts";
import { codexBinary } from "./binary.ts";
import { loadCatalog } from "./catalog.ts";

export interface IsolatedRequest {
  pair: Pair;
  /** Fixed text of ours; it may be written to a file. */
  instructions: string;
  /** May hold the user's text; it travels on stdin only. */
  input: string;
  outputSchema?: object;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
}

export type IsolatedFailure = "timeout" | "cancelled" | "failed" | "empty" | "tool_call";

export type IsolatedResult = { usage: TokenUsage } & (
  | { text: string }
  | { failure: IsolatedFailure }
);

const FEATURES_OFF =
  "hooks shell_tool unified_exec multi_agent apps plugins goals sleep_tool view_image image_generation shell_snapshot tool_suggest browser_use computer_use model_catalog_lookup model_catalog_in_context";

/** One model call on the user's own login, with no tools. Throws if the catalog lacks the pair. */
export async function isolatedCall(request: IsolatedRequest): Promise<IsolatedResult> {
  const { pair, instructions, input, outputSchema, timeoutMs, signal } = request;
  const { catalog, entries } = await loadCatalog();
  requirePair(catalog, pair);
  const { tool_mode, multi_agent_version, apply_patch_tool_type, ...entry } =
    entries.find(({ slug }) => slug === pair.model) ?? ({} as Record<string, unknown>);
  const folder = mkdtempSync(statePath("call-"));
  const file = (name: string, value: unknown): string => {
    writeFileSync(join(folder, name), JSON.stringify(value));
    return join(folder, name);
  };
  const models = [{ ...entry, experimental_supported_tools: [], base_instructions: instructions }];
  const settings = {
    model_reasoning_effort: pair.effort,
    model_catalog_json: file("catalog.json", { models }),
    web_search: "disabled",
    "agents.enabled": false,
    "skills.include_instructions": false,
    project_doc_max_bytes: 0,
    include_environment_context: false,
    include_permissions_instructions: false,
    include_apps_instructions: false,
    "tools.experimental_request_user_input.enabled": false,
    "mcp_servers.tokenx.enabled": false,
  };
  const args = [
    ...["exec", "--ephemeral", "--json", "--skip-git-repo-check", "-s", "read-only"],
    ...["-m", pair.model, "-C", folder],
    ...(outputSchema ? ["--output-schema", file("schema.json", outputSchema)] : []),
    ...FEATURES_OFF.split(" ").flatMap((feature) => ["--disable", feature]),
    ...Object.entries(settings).flatMap(([key, value]) => [
      "-c",
      `${key}=${JSON.stringify(value)}`,
    ]),
  ];
  const child = spawn(codexBinary(), args, { timeout: timeoutMs, killSignal: "SIGKILL", signal });
  try {
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
    });
    child.stdin.on("error", () => {}).end(input);
    const [code] = await once(child, "close");
    if (code !== 0) return { usage: NO_USAGE, failure: child.killed ? "timeout" : "failed" };
    const events = output
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const text = events.findLast((event) => event.item?.type === "agent_message")?.item.text;
    const used = events.findLast((event) => event.usage)?.usage;
    const usage = {
      ...NO_USAGE,
      inputTokens: used.input_tokens,
      cachedInputTokens: used.cached_input_tokens,
      outputTokens: used.output_tokens,
    };
    return text ? { usage, text } : { usage, failure: "empty" };
  } catch {
    return { usage: NO_USAGE, failure: signal?.aborted ? "cancelled" : "failed" };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
