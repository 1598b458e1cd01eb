import { type StdioOptions, spawn } from "node:child_process";
import { resolve } from "node:path";
import { modeFault } from "../../advisor/mode.ts";
import { findThread } from "../../codex/app-server/find-thread.ts";
import { codexBinary } from "../../codex/binary.ts";
import { loadCatalog } from "../../codex/catalog.ts";
import {
  type CommandLine,
  findFlag,
  flagsNamed,
  respell,
  spell,
} from "../../codex/command-line.ts";
import { routePair } from "../../config/schema.ts";
import { requirePair } from "../../domain/catalog.ts";
import { errorCode } from "../../domain/errors.ts";
import { inheritPin } from "../../store/choices.ts";
import { wasStopped } from "../../store/handovers.ts";
import { forgetSession } from "../../store/lifetimes.ts";
import { existingStore } from "../../store/store.ts";
import { log } from "../../system/log.ts";
import { forModel, openContext, type RoutingContext } from "../../turn/context.ts";
import { dropHandover, handOver, takeHandover } from "../../turn/handover.ts";
import { readCarried } from "../../usage/read-gauges.ts";
import {
  attend,
  type Ending,
  endAs,
  onEndingSignal,
  runPlain,
  tell,
  watchOver,
} from "../foreground.ts";
import { type RoutedTurn, routeTurn, unroutedNotice } from "../route-turn.ts";
import { type ExecInput, feedStdin, promptOf, promptSent, readExecInput } from "./input.ts";
import { EFFORT_KEY, pairFlags, pickedPair, standingPair } from "./settings.ts";

type RoutedRun = RoutedTurn & { sessionId: string; context: RoutingContext };

/** `tokenx exec`: decides, then runs an ordinary `codex exec` on that pair. */
export async function runExec(line: CommandLine): Promise<Ending> {
  const input = await readExecInput(line);
  if (!input) return runPlain(line.args);
  // A new thread has no id yet. The prompt hook moves the decision from this one to the real one.
  const launchId = `launch-${process.pid}-${Date.now()}`;
  const routed = await decideUnlessStopped((signal) => routeRun(line, input, launchId, signal));
  if (routed?.notice) tell(routed.notice);

  const plan = routed ? planText(routed) : "";
  const stdio: StdioOptions = [input.stdin ? "pipe" : "inherit", "inherit", "inherit"];
  const env = { ...process.env, TOKENX_LAUNCH: launchId };
  const codex = spawn(codexBinary(), routed ? argsFor(line, input, routed, plan) : line.args, {
    stdio,
    env,
  });
  if (codex.stdin && input.stdin) feedStdin(codex.stdin, input.stdin, input.argument ? "" : plan);
  const dismissWatcher = watchOver(codex);
  const ending = await attend(codex).finally(dismissWatcher);
  const stopped = await tellIfStopped(launchId, routed).catch(() => false);
  if (routed) await tidy(routed, launchId, ending === 0);
  return stopped ? 1 : ending;
}

const planText = ({ advertisement }: RoutedTurn): string =>
  advertisement ? `\n\n${advertisement}` : "";

async function tellIfStopped(launchId: string, routed: RoutedRun | undefined): Promise<boolean> {
  const store = existingStore();
  if (!store || !wasStopped(store, launchId)) return false;
  const { config } = routed?.context ?? (await openContext({ cwd: ".", flags: [] }));
  const catalog = routed?.context.catalog ?? (await loadCatalog()).catalog;
  tell(
    modeFault(routed?.decision.pair.model ?? "another model", config, catalog) ??
      "TokenX stopped this prompt: consult-failed, and advisor.failOpen is false. `tokenx explain` names the failure.",
  );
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
  launchId: string,
  signal: AbortSignal,
): Promise<RoutedRun | undefined> {
  const prompt = promptOf(input);
  if (!prompt.trim()) return undefined;
  const { kind, threadName } = input;
  const folder = resolve(findFlag(line, "cd")?.value ?? ".");
  const query = { name: threadName, folder: findFlag(line, "all") ? undefined : folder };
  const earlier = kind === "resume" || kind === "fork" ? await findThread(line, query) : undefined;
  const sessionId = kind === "resume" && earlier ? earlier.id : launchId;
  const picked = pickedPair(line);
  const standing = standingPair(line, folder);
  const unrouted = {
    model: picked.model ?? standing.model ?? "",
    effort: picked.effort ?? standing.effort ?? "",
  };
  const context = await forModel(await openContext({ cwd: folder, flags: [] }), unrouted.model);
  if (!context) return undefined;
  if (kind === "fork" && earlier) inheritPin(context.store, earlier.id, launchId);
  const last = earlier?.model
    ? { model: earlier.model, effort: earlier.reasoningEffort ?? "" }
    : undefined;
  const model =
    picked.model ?? last?.model ?? standing.model ?? routePair(context.config, "standard").model;
  const current = picked.model ? unrouted : (last ?? unrouted);
  const routed = await routeTurn(context, {
    sessionId,
    prompt,
    signal,
    announce: true,
    kind: kind === "review" ? "review" : "prompt",
    mayClassify: kind !== "review",
    // A mistyped effort is Codex's to refuse, and must not stay with the thread.
    picked:
      (picked.model ?? picked.effort)
        ? requirePair(context.catalog, { model, effort: unrouted.effort || undefined })
        : undefined,
    current: current.model ? current : undefined,
    usual: unrouted.model ? unrouted : undefined,
    last: last && { pair: last, ...readCarried(earlier?.path) },
  });
  if (signal.aborted) return undefined;
  handOver(context, launchId, promptSent(input, planText(routed)), routed);
  return { ...routed, sessionId, context };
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
async function tidy(
  { sessionId, context }: RoutedRun,
  launchId: string,
  ran: boolean,
): Promise<void> {
  try {
    if (ran && sessionId !== launchId)
      takeHandover(context, launchId, { sessionId, turnId: launchId });
    dropHandover(context, launchId);
    forgetSession(context.store, launchId, "start");
  } catch (error) {
    await log("launcher-failed", { code: errorCode(error) });
  }
}
