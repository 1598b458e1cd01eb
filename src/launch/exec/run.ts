import { modeFault } from "../../advisor/mode.ts";
import { loadCatalog } from "../../codex/catalog.ts";
import type { CommandLine } from "../../codex/command-line.ts";
import { MAX_PROMPT_CHARS } from "../../domain/limits.ts";
import { wasStopped } from "../../store/handovers.ts";
import { forgetSession } from "../../store/lifetimes.ts";
import { existingStore } from "../../store/store.ts";
import { openContext } from "../../turn/context.ts";
import { dropHandover, handOver, takeHandover } from "../../turn/handover.ts";
import { type Ending, runPlain, tell, untilSignalled } from "../foreground.ts";
import { unroutedNotice } from "../route-turn.ts";
import { quietly, runAttempts, startCodex } from "./attempts.ts";
import { type ExecCommand, withPlan } from "./command.ts";
import { type ExecInput, promptToDecide, readExecInput } from "./input.ts";
import { contextOfUnrouted, type RoutedRun, routeRun } from "./route.ts";

/** `tokenx exec`: decides, then runs an ordinary `codex exec` on that pair. */
export async function launchExec(line: CommandLine): Promise<Ending> {
  const input = await readExecInput(line);
  if (!input) return runPlain(line.args);
  // A new thread has no id yet. The prompt hook moves the decision from this one to the real one.
  const launchId = `launch-${process.pid}-${Date.now()}`;
  // One handler for the whole run: a signal that is pending when its handler goes is lost.
  const { routed, ending } = await untilSignalled(async (stop) => {
    const routed = await routeAndHandOver(line, input, launchId, stop).catch(
      (error) => void tell(unroutedNotice(error)),
    );
    return { routed, ending: await runOn(routed, line, input, launchId, stop) };
  });
  const stopped = await tellIfStopped(launchId, routed).catch(() => false);
  if (routed) quietly(() => tidy(routed, launchId, ending === 0));
  await Promise.all([process.stdout, process.stderr].map(drained));
  return stopped ? 1 : ending;
}

type HandedRun = RoutedRun & { command: ExecCommand };

/** A signal ends the classifier's call too. */
async function routeAndHandOver(
  line: CommandLine,
  input: ExecInput,
  launchId: string,
  stop: AbortSignal,
): Promise<HandedRun | undefined> {
  const run = await routeRun(line, input, launchId, stop);
  if (!run || stop.aborted) return undefined;
  const command = withPlan(line, input, run.advertisement);
  handOver(run.context, launchId, command.prompt, run.record);
  if (run.notice) tell(run.notice);
  return { ...run, command };
}

async function runOn(
  routed: HandedRun | undefined,
  line: CommandLine,
  input: ExecInput,
  launchId: string,
  stop: AbortSignal,
): Promise<Ending> {
  const context = routed?.context ?? (await contextOfUnrouted(line).catch(() => undefined));
  if (stop.aborted) return stop.reason;
  if (!context?.config.enabled) return startCodex(line.args, input.stdin, launchId).ended;
  const command = routed?.command ?? withPlan(line, input);
  return runAttempts(command, { context, routed, prompt: ownText(input), stop }, launchId);
}

/** Input that cannot be read has been told of already, and holds no control. */
function ownText(input: ExecInput): string {
  try {
    return promptToDecide(input).slice(0, MAX_PROMPT_CHARS);
  } catch {
    return "";
  }
}

const drained = (stream: NodeJS.WriteStream): Promise<unknown> | undefined =>
  stream.writableLength > 0 ? new Promise((done) => stream.write("", done)) : undefined;

async function tellIfStopped(launchId: string, routed: RoutedRun | undefined): Promise<boolean> {
  const store = existingStore();
  if (!store || !wasStopped(store, launchId)) return false;
  const { config } = routed?.context ?? (await openContext({ cwd: ".", flags: [] }));
  const catalog = routed?.context.catalog ?? (await loadCatalog()).catalog;
  tell(
    modeFault(routed?.record.decision.pair.model ?? "another model", config, catalog) ??
      "TokenX stopped this prompt: the call for Sol's advice failed, and `tokenx explain` says how. Send it again, or run `tokenx config set advisor.failOpen true`.",
  );
  return true;
}

/** Deals with a decision that no prompt hook took up: a review's, or any without the hooks. */
function tidy({ sessionId, context }: RoutedRun, launchId: string, ran: boolean): void {
  if (ran && sessionId !== launchId) {
    takeHandover(context, launchId, { sessionId, turnId: launchId });
  }
  dropHandover(context, launchId);
  forgetSession(context.store, launchId, "start");
}
