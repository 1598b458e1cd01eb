import { resolve } from "node:path";
import { findThread } from "../../codex/app-server/find-thread.ts";
import { type CommandLine, findFlag } from "../../codex/command-line.ts";
import { codexSettings } from "../../codex/config.ts";
import { configuredPair, setForKind } from "../../codex/configured.ts";
import { type CodexRun, settingFlags } from "../../codex/run.ts";
import { requirePair } from "../../domain/catalog.ts";
import { inheritPin, readChoices } from "../../store/choices.ts";
import {
  type Context,
  forModel,
  openContext,
  type RoutingContext,
  withoutBrokenProject,
} from "../../turn/context.ts";
import { readGauges } from "../../usage/read-gauges.ts";
import { backstopOf } from "../backstop.ts";
import { type RoutedTurn, routeTurn } from "../route-turn.ts";
import { type ExecInput, promptToDecide } from "./input.ts";
import { pickedPair, profilePicks } from "./settings.ts";

export interface RoutedRun extends RoutedTurn {
  /** The thread's id where it is resumed, or else the launch's. */
  sessionId: string;
  context: RoutingContext;
  limitTokens: number | undefined;
}

/** A run that is not routed still has its limits. */
export const contextOfUnrouted = (line: CommandLine): Promise<Context> =>
  openContext(runOf(line)).catch((error) => withoutBrokenProject(runOf(line), error));

const runOf = (line: CommandLine): CodexRun => ({
  cwd: resolve(findFlag(line, "cd")?.value ?? "."),
  flags: settingFlags(line),
});

/** Decides a run. Undefined when it is left alone. */
export async function routeRun(
  line: CommandLine,
  input: ExecInput,
  launchId: string,
  signal: AbortSignal,
): Promise<RoutedRun | undefined> {
  const prompt = promptToDecide(input);
  if (!prompt.trim()) return undefined;
  const { kind, threadName } = input;
  const opened = await openContext(runOf(line));
  const query = { name: threadName, folder: findFlag(line, "all") ? undefined : opened.run.cwd };
  const [earlier, settings, byProfile] = await Promise.all([
    kind === "resume" || kind === "fork" ? findThread(line, query) : undefined,
    codexSettings(opened),
    profilePicks(line, opened.run),
  ]);
  const sessionId = kind === "resume" && earlier ? earlier.id : launchId;
  const picked = pickedPair(line);
  const work = kind === "review" ? "review" : "prompt";
  const set = setForKind(settings, work);
  const run = {
    ...opened.run,
    provider: settings.provider,
    threadId: earlier?.id,
    transcript: earlier?.path,
  };
  const model = set.model ?? picked.model ?? settings.pair.model;
  const context = await forModel({ ...opened, run }, model ?? "");
  if (!context) return undefined;
  if (kind === "fork" && earlier) inheritPin(context.store, earlier.id, launchId);
  // Even a resumed thread would run on the configured pair, not on its last one.
  const configured = configuredPair(settings, context.catalog);
  const usual = { model: model ?? configured.model, effort: picked.effort ?? configured.effort };
  const last = earlier?.model
    ? { model: earlier.model, effort: earlier.reasoningEffort ?? "" }
    : undefined;
  const isPicked = byProfile || !!(picked.model ?? picked.effort);
  const routed = await routeTurn(context, {
    sessionId,
    prompt,
    signal,
    announce: true,
    kind: work,
    setForKind: set,
    mayClassify: kind !== "review",
    // A mistyped effort is Codex's to refuse, and must not stay with the thread.
    picked: isPicked
      ? requirePair(context.catalog, { ...usual, effort: usual.effort || undefined })
      : undefined,
    current: (!isPicked && last) || usual,
    usual,
    history: last && { ...readGauges(earlier?.path).history, pair: last },
  });
  // A fork has no id yet, so the pin that it inherits goes with the decision.
  const inherited = kind === "fork" ? readChoices(context.store, launchId) : {};
  const record = { ...routed.record, choices: { ...inherited, ...routed.record.choices } };
  // An ephemeral run has no transcript to hand back from, or to go on from after a failure.
  const canGoOn = work === "prompt" && !findFlag(line, "ephemeral", "worktree");
  const limitTokens = canGoOn
    ? await backstopOf(context, settings, record.decision.pair.model)
    : undefined;
  return { ...routed, record, sessionId, context, limitTokens };
}
