import { writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { findModel, requirePair } from "../../domain/catalog.ts";
import type { Pair } from "../../domain/pairs.ts";
import type { TokenUsage } from "../../domain/usage.ts";
import { fetchCatalog } from "../catalog.ts";
import { type CatalogEntry, readSnapshot } from "../catalog-snapshot.ts";
import { configLayers } from "../config-layers.ts";
import { bareSettings } from "./bare-settings.ts";
import { homeWithoutInstructions, makeCallFolder } from "./call-home.ts";
import { BUDGET_REACHED, ISOLATED_SETTINGS, plainEntry } from "./isolated-settings.ts";
import { runExec } from "./run.ts";
import { mentionedSkillsOff } from "./skill-mentions.ts";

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
  /** `cause` is in Codex's words: it may be shown, but never stored. */
  | { failure: IsolatedFailure; cause?: string }
);

/** One model call on the user's own login, with no tools. Throws if the catalog lacks the pair. */
export async function isolatedCall(request: IsolatedRequest): Promise<IsolatedResult> {
  const known = readSnapshot();
  const { catalog, entries } =
    known && findModel(known.catalog, request.pair.model) ? known : await fetchCatalog();
  requirePair(catalog, request.pair);
  const entry = entries.find(({ slug }) => slug === request.pair.model) as CatalogEntry;
  const { path: folder, remove } = makeCallFolder();
  try {
    return await callIn(folder, entry, request);
  } finally {
    remove();
  }
}

async function callIn(
  folder: string,
  entry: CatalogEntry,
  { pair, instructions, input, outputSchema, timeoutMs, signal }: IsolatedRequest,
): Promise<IsolatedResult> {
  // The root is in no project, so no project's config, instructions or git details apply.
  const cwd = parse(folder).root;
  const layers = configLayers(cwd);
  const home = homeWithoutInstructions(folder, layers);
  const file = (name: string, text: string): string => {
    const path = join(folder, `tokenx-${name}`);
    writeFileSync(path, text, { flag: "wx" });
    return path;
  };
  let calledTool = false;
  const finished = new AbortController();
  const { end, text, usage, error } = await runExec({
    args: outputSchema ? ["--output-schema", file("schema", JSON.stringify(outputSchema))] : [],
    settings: {
      ...bareSettings(layers),
      ...ISOLATED_SETTINGS,
      ...mentionedSkillsOff(input),
      model: pair.model,
      model_reasoning_effort: pair.effort,
      model_catalog_json: file("catalog", JSON.stringify({ models: [plainEntry(entry)] })),
      model_instructions_file: file("instructions", instructions),
    },
    input,
    timeoutMs,
    signal: AbortSignal.any(signal ? [signal, finished.signal] : [finished.signal]),
    cwd,
    env: { ...process.env, CODEX_HOME: home, CODEX_ROLLOUT_TRACE_ROOT: undefined },
    // The turn has nothing to save, so nobody waits for Codex to shut down.
    onEvent({ type }) {
      if (type === "turn.failed" || type === "turn.completed") finished.abort();
    },
    onToolCall() {
      calledTool = true;
    },
  });
  if (calledTool) return { usage, failure: "tool_call" };
  if (end === "timeout" || end === "cancelled") return { usage, failure: end };
  const answered = end === "completed" || (usage.inputTokens > 0 && BUDGET_REACHED.test(error));
  if (!answered) return { usage, failure: "failed", cause: error };
  return text.trim() ? { usage, text } : { usage, failure: "empty" };
}
