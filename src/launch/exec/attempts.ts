import { type IOType, spawn } from "node:child_process";
import { once } from "node:events";
import { codexBinary } from "../../codex/binary.ts";
import { timeInId, transcriptPaths } from "../../codex/transcript/files.ts";
import type { TurnRecord } from "../../domain/decision.ts";
import { errorCode } from "../../domain/errors.ts";
import { formatPair } from "../../domain/pairs.ts";
import { readHandover, withdrawTurn } from "../../store/handovers.ts";
import { latestTurns } from "../../store/turns.ts";
import { log } from "../../system/log.ts";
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
import { argsFor, continuation, type ExecCommand } from "./command.ts";
import { feedStdin } from "./input.ts";
import { readOutput, type Seen } from "./output.ts";
import type { RoutedRun } from "./route.ts";

/** Runs the turn on its pair, and goes on with another if the provider refuses that one. */
export async function runAttempts(
  first: ExecCommand,
  routed: RoutedRun,
  launchId: string,
): Promise<Ending> {
  const { context } = routed;
  let { record, fallbacks, limitTokens } = routed;
  let command = first;
  const refusals: Refusal[] = [];
  const pause = (): void => quietly(() => pauseForADay(context, refusals.splice(0)));
  // With nowhere to fall back to, Codex keeps the user's own streams.
  const output =
    (fallbacks.pair ?? fallbacks.switch ?? limitTokens) ? readOutput(first.line) : undefined;
  if (!output) limitTokens = undefined;
  for (;;) {
    const { pair } = record.decision;
    const args = argsFor(command.line, pair, limitTokens, output?.flags ?? []);
    const { codex, ended } = startCodex(args, command.stdin, launchId, output?.stdio);
    const seen = output?.follow(codex, pause);
    const ending = await ended;
    if (ending === 0) pause();
    const recovery =
      ending === 1 && !codex.killed && seen?.failure !== undefined
        ? (liftLimit(seen, limitTokens, { pair, fallbacks }) ??
          recoveryFrom({ message: seen.failure }, { pair, fallbacks, answered: seen.answered }))
        : undefined;
    const next = recovery && seen && continuation(first, seen);
    if (!recovery || !seen || !next) {
      output?.flush();
      if (recovery && seen?.answered) giveUp(routed, recovery);
      return ending;
    }
    tell(recovery.notice);
    refusals.push(recovery.refusal);
    if (recovery.refusal === COMPACTION_REFUSED) limitTokens = undefined;
    const decision = decisionAfter(record.decision, recovery);
    [command, fallbacks] = [next, recovery.fallbacks];
    record = { ...record, decision };
    quietly(() => handOverAgain(routed, launchId, next.prompt, record, seen));
  }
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
  const path = [...transcriptPaths({ archived: false, since: timeInId(threadId) })].find((file) =>
    file.includes(threadId),
  );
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
  { context }: RoutedRun,
  launchId: string,
  prompt: string,
  record: TurnRecord,
  { threadId: sessionId = "", answered }: Seen,
): void {
  const { store } = context;
  const [refused] = readHandover(store, launchId) ? [] : latestTurns(store, sessionId, 1);
  if (refused && !answered) withdrawTurn(store, { sessionId, turnId: refused.turnId });
  // Agents that may have started already must not start twice.
  const plan = answered ? [] : record.plan;
  handOver(context, launchId, prompt, { ...record, plan, call: undefined });
}

/** The user's turn goes on even if the store fails now. */
export function quietly(write: () => void): void {
  try {
    write();
  } catch (error) {
    void log("launcher-failed", { code: errorCode(error) });
  }
}
