import { type IOType, spawn } from "node:child_process";
import { once } from "node:events";
import { codexBinary } from "../../codex/binary.ts";
import { findFlag } from "../../codex/command-line.ts";
import { hasLimit } from "../../domain/budget.ts";
import { errorCode } from "../../domain/errors.ts";
import { formatPair } from "../../domain/pairs.ts";
import { readHandover, withdrawTurn } from "../../store/handovers.ts";
import { latestTurns } from "../../store/turns.ts";
import { log } from "../../system/log.ts";
import { UNCOUNTED } from "../../turn/budget.ts";
import type { Context } from "../../turn/context.ts";
import { handOver } from "../../turn/handover.ts";
import { readGauges } from "../../usage/read-gauges.ts";
import { COMPACTION_REFUSED, LIMIT_LIFTED } from "../backstop.ts";
import { attend, type Ending, tell, watchOver } from "../foreground.ts";
import {
  decisionAfter,
  isProvidersFault,
  pauseForADay,
  type Recovery,
  type Refusal,
  recoveryFrom,
} from "../refusal.ts";
import { type Retries, wantsResume } from "../usage-limit.ts";
import { budgetForRun } from "./budget.ts";
import { argsFor, continuation, type ExecCommand } from "./command.ts";
import { feedStdin } from "./input.ts";
import { readOutput, type Seen, transcriptOf } from "./output.ts";
import { awaitReset } from "./resume.ts";
import type { RoutedRun } from "./route.ts";

/** A run that TokenX follows. One that it does not route still has its limits. */
export interface FollowedRun {
  context: Context;
  routed: RoutedRun | undefined;
  /** The text that was decided, which may ask to go on after the reset. */
  prompt: string;
  /** Aborted by an ending signal, which may come between two processes. */
  stop: AbortSignal;
}

/**
 * Runs the turn on its pair. It goes on with another if the provider refuses that one, and with the
 * same after the usage limit's reset. At a spending limit it stops.
 */
export async function runAttempts(
  first: ExecCommand,
  { context, prompt, stop, ...run }: FollowedRun,
  launchId: string,
): Promise<Ending> {
  let { routed } = run;
  let command = first;
  let isArmed = wantsResume(context.config, [prompt]);
  let retries: Retries | undefined;
  const refusals: Refusal[] = [];
  const pause = (): void => quietly(() => pauseForADay(context, refusals.splice(0)));
  const isLimited = hasLimit(context.config.limits);
  const mayRecover = routed?.fallbacks.pair ?? routed?.fallbacks.switch ?? routed?.limitTokens;
  // With nothing to watch for, Codex keeps the user's own streams.
  const output = mayRecover || isLimited || isArmed ? readOutput(first.line) : undefined;
  if (!output && routed) routed = { ...routed, limitTokens: undefined };
  if (!output && (isLimited || isArmed)) tell(UNFOLLOWED);
  const isEphemeral = !!findFlag(first.line, "ephemeral");
  if (isLimited && isEphemeral) tell(UNCOUNTED);
  const budget =
    isLimited && output && !isEphemeral ? budgetForRun(context, context.now) : undefined;
  if (routed && routed.sessionId !== launchId) await budget?.open(routed.sessionId);
  const onAnswer = (): void => {
    pause();
    // The user's words were for one reset.
    if (retries) isArmed = context.config.quota.autoResume;
    retries = undefined;
  };
  const finish = (result: Ending): Ending => {
    output?.flush();
    return result;
  };
  while (!stop.aborted) {
    const args = argsOf(command, routed, output?.flags ?? []);
    const { codex, ended } = startCodex(args, command.stdin, launchId, output?.stdio);
    const seen = output?.follow(codex, onAnswer);
    const [ending, isOverLimit] = await Promise.all([ended, seen && budget?.watch(codex, seen)]);
    if (ending === 0) pause();
    if (isOverLimit) return finish(ending === 0 ? 0 : 1);
    if (ending !== 1 || codex.killed || seen?.failure === undefined) return finish(ending);

    const next = continuation(first, seen);
    const recovery = routed && recoveryOf(seen, routed);
    if (routed && recovery) {
      if (!next && seen.answered) giveUp(routed, recovery);
      if (!next) return finish(ending);
      tell(recovery.notice);
      refusals.push(recovery.refusal);
      const limitTokens = recovery.refusal === COMPACTION_REFUSED ? undefined : routed.limitTokens;
      routed = { ...routed, limitTokens, fallbacks: recovery.fallbacks };
    } else {
      const waited = await awaitReset(context, { seen, retries, isArmed, canGoOn: !!next }, stop);
      if (!waited || !next) return finish(stop.reason ?? ending);
      retries = waited;
    }
    command = next;
    if (routed) routed = handOverAgain(routed, launchId, next.prompt, recovery, seen);
  }
  return finish(stop.reason);
}

const UNFOLLOWED =
  "TokenX cannot follow a run whose -o names a stream, so it neither stops this one at a limit nor goes on after a reset. Give -o a file.";

function argsOf({ line }: ExecCommand, routed: RoutedRun | undefined, flags: string[]): string[] {
  if (routed) return argsFor(line, routed.record.decision.pair, routed.limitTokens, flags);
  const [exec = 0] = line.command[0]?.places ?? [];
  return line.args.toSpliced(exec + 1, 0, ...flags);
}

function recoveryOf(
  seen: Seen,
  { record, fallbacks, limitTokens }: RoutedRun,
): Recovery | undefined {
  const attempt = { pair: record.decision.pair, fallbacks };
  const { failure: message = "", answered } = seen;
  return (
    liftLimit(seen, limitTokens, attempt) ?? recoveryFrom({ message }, { ...attempt, answered })
  );
}

/** `ended` waits for its output too. */
export function startCodex(
  args: string[],
  stdin: Buffer | undefined,
  launchId: string,
  output: IOType[] = ["inherit", "inherit"],
) {
  const codex = spawn(codexBinary(), args, {
    stdio: [stdin ? "pipe" : "inherit", ...output],
    env: { ...process.env, TOKENX_LAUNCH: launchId },
  });
  if (codex.stdin && stdin) feedStdin(codex.stdin, stdin);
  const ended = Promise.all([attend(codex), once(codex, "close")]).finally(watchOver(codex));
  return { codex, ended: ended.then(([ending]) => ending) };
}

/** `codex exec` does not say what failed, but a thread past the backstop can only have been compacting. */
function liftLimit(
  { threadId = "", failure: message = "" }: Seen,
  limitTokens: number | undefined,
  attempt: Pick<Recovery, "pair" | "fallbacks">,
): Recovery | undefined {
  if (!limitTokens || !threadId || !isProvidersFault({ message })) return undefined;
  const path = transcriptOf(threadId);
  const wasCompacting =
    /compact task/.test(message) || readGauges(path).history.tokens > limitTokens * NEAR_LIMIT;
  if (!wasCompacting) return undefined;
  return { ...attempt, refusal: COMPACTION_REFUSED, reason: "limit_lifted", notice: LIMIT_LIFTED };
}

/** Codex also counts the tool results that have come since the last request. */
const NEAR_LIMIT = 0.8;

/** After an answer only an error that names our choice counts, so it needs no second proof. */
function giveUp({ context }: RoutedRun, { refusal, pair }: Recovery): void {
  quietly(() => pauseForADay(context, [refusal]));
  tell(
    `TokenX: this run cannot go on without repeating its work. The next one uses ${formatPair(pair)}.`,
  );
}

/** The end of the first process has removed the turn's plan and allowance. */
function handOverAgain(
  routed: RoutedRun,
  launchId: string,
  prompt: string,
  recovery: Recovery | undefined,
  { threadId: sessionId = "", answered }: Seen,
): RoutedRun {
  const { context, record } = routed;
  const { store } = context;
  const change = recovery ?? { pair: record.decision.pair, reason: "after_reset" };
  const decision = decisionAfter(record.decision, change);
  // Agents that may have started already must not start twice.
  const next = { ...record, decision, plan: answered ? [] : record.plan, call: undefined };
  quietly(() => {
    const [refused] = readHandover(store, launchId) ? [] : latestTurns(store, sessionId, 1);
    if (refused && !answered) withdrawTurn(store, { sessionId, turnId: refused.turnId });
    handOver(context, launchId, prompt, next);
  });
  return { ...routed, record: next };
}

/** The user's turn goes on even if the store fails now. */
export function quietly(write: () => void): void {
  try {
    write();
  } catch (error) {
    void log("launcher-failed", { code: errorCode(error) });
  }
}
