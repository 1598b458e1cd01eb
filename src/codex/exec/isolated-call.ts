import { writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { findModel, missingModel, withNearestEffort } from "../../domain/catalog.ts";
import { errorCode, errorMessage } from "../../domain/errors.ts";
import type { Pair } from "../../domain/pairs.ts";
import { NO_USAGE, type TokenUsage } from "../../domain/usage.ts";
import { fetchCatalog } from "../catalog.ts";
import { type CatalogEntry, readSnapshot } from "../catalog-snapshot.ts";
import { homeWithoutInstructions, makeCallFolder } from "./call-home.ts";
import { type CallOrigin, type CallSetup, setUpCall } from "./call-setup.ts";
import { BUDGET_REACHED, OLDER_SHAPES, plainEntry } from "./isolated-settings.ts";
import { runExec } from "./run.ts";
import { mentionedSkillsOff } from "./skill-mentions.ts";

export interface IsolatedRequest extends CallOrigin {
  pair: Pair;
  /** Fixed text of ours; it may be written to a file. */
  instructions: string;
  /** May hold the user's text; it travels on stdin only. */
  input: string;
  outputSchema?: object;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
}

export type IsolatedFailure =
  "skipped" | "timeout" | "cancelled" | "failed" | "empty" | "tool_call";

/** `pair` is the one that ran. */
export type IsolatedResult = { pair: Pair; usage: TokenUsage } & (
  | { text: string }
  /** `cause` is one sentence, perhaps in Codex's words: it may be shown, but never stored. */
  | { failure: IsolatedFailure; cause?: string }
);

const MAX_CAUSE_CHARS = 300;

/** One model request on the thread's own account, with no tools and no retry. It never throws. */
export async function isolatedCall(request: IsolatedRequest): Promise<IsolatedResult> {
  const { pair, timeoutMs, signal } = request;
  const deadline = Date.now() + timeoutMs;
  const late = AbortSignal.timeout(timeoutMs);
  try {
    const known = readSnapshot();
    const { catalog, entries } =
      known && findModel(known.catalog, pair.model) ? known : await fetchCatalog();
    const entry = entries.find(({ slug }) => slug === pair.model);
    if (!entry) throw missingModel(pair.model);
    const setup = await setUpCall(request, AbortSignal.any(signal ? [signal, late] : [late]));
    const { path: folder, remove } = makeCallFolder();
    const fitted = { pair: withNearestEffort(pair, catalog), timeoutMs: deadline - Date.now() };
    return await callIn(folder, entry, setup, { ...request, ...fitted }).finally(remove);
  } catch (error) {
    const spent = { pair, usage: NO_USAGE };
    if (signal?.aborted) return { ...spent, failure: "cancelled" };
    if (late.aborted) return { ...spent, failure: "timeout" };
    const failure = errorCode(error) === "call_skipped" ? "skipped" : "failed";
    return { ...spent, failure, cause: asSentence(errorMessage(error)) };
  }
}

async function callIn(
  folder: string,
  entry: CatalogEntry,
  { binary, args, settings, env }: CallSetup,
  { pair, instructions, input, outputSchema, timeoutMs, signal }: IsolatedRequest,
): Promise<IsolatedResult> {
  const home = homeWithoutInstructions(folder);
  const file = (name: string, text: string): string => {
    const path = join(folder, `tokenx-${name}`);
    writeFileSync(path, text, { flag: "wx" });
    return path;
  };
  const schemaArgs = outputSchema
    ? ["--output-schema", file("schema", JSON.stringify(outputSchema))]
    : [];
  let calledTool = false;
  const finished = new AbortController();
  const { end, text, usage, error, ran } = await runExec({
    binary,
    // A company's config outranks `-c model`, but not `-m`.
    args: [...args, "-m", pair.model, ...schemaArgs],
    settings: {
      ...settings,
      ...mentionedSkillsOff(input),
      model_reasoning_effort: pair.effort,
      model_catalog_json: file("catalog", JSON.stringify({ models: [plainEntry(entry)] })),
      model_instructions_file: file("instructions", instructions),
    },
    input,
    timeoutMs,
    olderShapes: OLDER_SHAPES,
    retries: false,
    signal: AbortSignal.any(signal ? [signal, finished.signal] : [finished.signal]),
    // The root is in no project, so no project's config, instructions or git details apply.
    cwd: parse(folder).root,
    env: { ...env, CODEX_HOME: home, CODEX_ROLLOUT_TRACE_ROOT: undefined },
    // The turn has nothing to save, so nobody waits for Codex to shut down.
    onEvent({ type }) {
      if (type === "turn.failed" || type === "turn.completed") finished.abort();
    },
    onToolCall() {
      calledTool = true;
    },
  });
  const spent = {
    usage,
    pair: { model: ran?.model ?? pair.model, effort: ran?.effort ?? pair.effort },
  };
  if (calledTool) return { ...spent, failure: "tool_call" };
  if (end === "timeout" || end === "cancelled") return { ...spent, failure: end };
  const answered = end === "completed" || (usage.inputTokens > 0 && BUDGET_REACHED.test(error));
  if (!answered) return { ...spent, failure: "failed", cause: asSentence(error) };
  return text.trim() ? { ...spent, text } : { ...spent, failure: "empty" };
}

const asSentence = (cause: string): string =>
  (cause.replace(/\s+/g, " ").trim().slice(0, MAX_CAUSE_CHARS) || "Codex gave no cause").replace(
    /\.?$/,
    ".",
  );
