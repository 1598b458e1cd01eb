import { type StdioOptions, spawn } from "node:child_process";
import { resolve } from "node:path";
import { stopReason, wasStopped } from "../../advisor/stop.ts";
import { findThread } from "../../codex/app-server/find-thread.ts";
import { codexBinary } from "../../codex/binary.ts";
import { catalogFor, loadCatalog } from "../../codex/catalog.ts";
import {
  type CommandLine,
  findFlag,
  flagsNamed,
  respell,
  spell,
} from "../../codex/command-line.ts";
import { readContext } from "../../codex/transcript/context.ts";
import { loadConfig } from "../../config/load.ts";
import { routePair } from "../../config/schema.ts";
import { requirePair } from "../../domain/catalog.ts";
import { errorCode } from "../../domain/errors.ts";
import { inheritPin } from "../../store/choices.ts";
import { bindPending, dropPending } from "../../store/handovers.ts";
import { forgetSession } from "../../store/lifetimes.ts";
import { withStore } from "../../store/store.ts";
import { log } from "../../system/log.ts";
import {
  attend,
  type Ending,
  endAs,
  onEndingSignal,
  runPlain,
  tell,
  watchOver,
} from "../foreground.ts";
import { holdPair } from "../holds.ts";
import { type RoutedTurn, routeTurn, unroutedNotice } from "../route-turn.ts";
import { type ExecInput, feedStdin, promptOf, readExecInput } from "./input.ts";
import { EFFORT_KEY, pairFlags, pickedPair, standingPair } from "./settings.ts";

type RoutedRun = RoutedTurn & { sessionId: string };

/** `tokenx exec`: decides, then runs an ordinary `codex exec` on that pair. */
export async function runExec(line: CommandLine): Promise<Ending> {
  const input = await readExecInput(line);
  if (!input) return runPlain(line.args);
  // A new thread has no id yet. The prompt hook moves the decision from this one to the real one.
  const standIn = `launch-${process.pid}-${Date.now()}`;
  const routed = await decideUnlessStopped((signal) => routeRun(line, input, standIn, signal));
  if (routed?.notice) tell(routed.notice);

  const plan = routed?.context ? `\n\n${routed.context}` : "";
  const stdio: StdioOptions = [input.stdin ? "pipe" : "inherit", "inherit", "inherit"];
  const env = { ...process.env, TOKENX_LAUNCH: standIn };
  const codex = spawn(codexBinary(), routed ? argsFor(line, input, routed, plan) : line.args, {
    stdio,
    env,
  });
  if (codex.stdin && input.stdin) feedStdin(codex.stdin, input.stdin, input.argument ? "" : plan);
  const dismissWatcher = watchOver(codex);
  const ending = await attend(codex).finally(dismissWatcher);
  const stopped = await tellIfStopped(standIn, routed).catch(() => false);
  if (routed) await tidy(routed.sessionId, standIn, ending === 0);
  return stopped ? 1 : ending;
}

async function tellIfStopped(standIn: string, routed: RoutedRun | undefined): Promise<boolean> {
  if (!wasStopped(standIn)) return false;
  const catalog = routed?.catalog ?? (await loadCatalog()).catalog;
  tell(stopReason(routed?.decision.pair.model ?? "another model", loadConfig(), catalog));
  return true;
}

/** A signal ends the classifier's call too, and then this process. A failure is told. */
async function decideUnlessStopped(
  decide: (signal: AbortSignal) => Promise<RoutedRun | undefined>,
): Promise<RoutedRun | undefined> {
  const stop = new AbortController();
  const release = onEndingSignal((signal) => stop.abort(signal));
  try {
    return await decide(stop.signal);
  } catch (error) {
    tell(unroutedNotice(error));
    return undefined;
  } finally {
    release();
    if (stop.signal.aborted) endAs(stop.signal.reason);
  }
}

async function routeRun(
  line: CommandLine,
  input: ExecInput,
  standIn: string,
  signal: AbortSignal,
): Promise<RoutedRun | undefined> {
  const prompt = promptOf(input);
  if (!prompt.trim()) return undefined;
  const { kind, threadName } = input;
  const folder = resolve(findFlag(line, "cd")?.value ?? ".");
  const query = { name: threadName, folder: findFlag(line, "all") ? undefined : folder };
  const earlier = kind === "resume" || kind === "fork" ? await findThread(line, query) : undefined;
  const sessionId = kind === "resume" && earlier ? earlier.id : standIn;
  if (kind === "fork" && earlier) withStore((store) => inheritPin(store, earlier.id, standIn));

  const picked = pickedPair(line);
  const standing = standingPair(line, folder);
  const unrouted = {
    model: picked.model ?? standing.model ?? "",
    effort: picked.effort ?? standing.effort ?? "",
  };
  const catalog = await catalogFor(unrouted.model);
  if (!catalog) return undefined;
  const last = earlier?.model
    ? { model: earlier.model, effort: earlier.reasoningEffort ?? "" }
    : undefined;
  if (picked.model ?? picked.effort) {
    const model =
      picked.model ?? last?.model ?? standing.model ?? routePair(loadConfig(), "standard").model;
    // A mistyped effort is Codex's to refuse, and must not stay with the thread.
    await holdPair(
      sessionId,
      requirePair(catalog, { model, effort: unrouted.effort || undefined }),
    );
  }
  const isReview = kind === "review";
  const routed = await routeTurn({
    ...{ sessionId, prompt, signal, announce: true, neverEconomy: isReview, planless: isReview },
    current: picked.model ? unrouted : (last ?? unrouted),
    cache: last && { pair: last, ...readContext(earlier?.path) },
  });
  return routed && { ...routed, sessionId };
}

function argsFor(
  line: CommandLine,
  { argument }: ExecInput,
  { decision }: RoutedTurn,
  plan: string,
): string[] {
  const { model, effort } = decision.pair;
  const args = line.args.map((arg, place) => (place === argument?.places[0] ? arg + plan : arg));
  // Every -c moves to the last subcommand, where one more would hide those that came before it.
  const replaced = pairFlags(line);
  const settings = flagsNamed(line, "config").filter((word) => !replaced.includes(word));
  const added = [
    ...spell(line, settings),
    "-m",
    model,
    "-c",
    `${EFFORT_KEY}=${JSON.stringify(effort)}`,
  ];
  return respell({ ...line, args }, [...replaced, ...settings], added);
}

/** Deals with a decision that no prompt hook took up: a review's, or any without the hooks. */
async function tidy(sessionId: string, standIn: string, ran: boolean): Promise<void> {
  try {
    withStore((store) => {
      if (ran && sessionId !== standIn) bindPending(store, { sessionId, turnId: standIn });
      dropPending(store, sessionId);
      forgetSession(store, standIn, "start");
    });
  } catch (error) {
    await log("launcher-failed", { code: errorCode(error) });
  }
}
