import type { IsolatedFailure } from "../codex/exec/isolated-call.ts";
import type { CodexRun } from "../codex/run.ts";
import type { Config } from "../config/schema.ts";
import type { Call } from "../domain/decision.ts";
import { type AdvisorEvent, appendAdvisorEvent } from "../store/advisor-events.ts";
import { recordCall } from "../store/calls.ts";
import type { Store } from "../store/store.ts";
import type { TurnRef } from "../store/turns.ts";
import { log } from "../system/log.ts";
import { effortOf, eventLine, type Rung } from "./ladder.ts";
import { cutAdvice, frameFields, instructionsFor } from "./prompt.ts";

export interface AskingTurn extends TurnRef {
  config: Config;
  store: Store;
  run: CodexRun;
  signal?: AbortSignal | undefined;
}

export interface Question {
  step: Rung | "initial-consult";
  fingerprint: string | null;
  fields: Record<string, string | null | undefined>;
  maxTokens: number;
}

export type Answer = { line: string } & ({ advice: string } | { cause: string });

/** One call to Sol, with its event, its log line and its tokens in the ledger. */
export async function askSol(turn: AskingTurn, question: Question): Promise<Answer> {
  const { step, fingerprint, fields, maxTokens } = question;
  const { advisor } = turn.config;
  const { isolatedCall } = await import("../codex/exec/isolated-call.ts");
  const result = await isolatedCall({
    run: turn.run,
    store: turn.store,
    pair: { model: advisor.model, effort: effortOf(step, turn.config) },
    instructions: instructionsFor(maxTokens),
    input: frameFields(fields),
    timeoutMs: advisor.timeoutMs,
    signal: turn.signal,
  });
  const { pair, usage } = result;
  const failure = "failure" in result ? result.failure : null;
  const line = recordEvent(
    turn,
    { event: failure ? "consult-failed" : step, fingerprint, effort: pair.effort, code: failure },
    { kind: "advisor", pair, usage },
  );
  if ("text" in result) return { line, advice: cutAdvice(result.text, maxTokens) };
  const causes: Record<IsolatedFailure, string> = {
    timeout: `Sol did not answer within ${advisor.timeoutMs} ms (advisor.timeoutMs).`,
    cancelled: "The call was interrupted.",
    empty: "Sol's reply was empty.",
    tool_call: "Sol replied with a tool call, which is a protocol error. Nothing was run.",
    failed: `The call failed: ${result.cause}`,
    skipped: `Sol was not asked. ${result.cause}`,
  };
  return { line, cause: causes[result.failure] };
}

/** Returns the line to show. */
export function recordEvent(turn: AskingTurn, event: AdvisorEvent, call?: Call): string {
  turn.store.transaction(() => {
    appendAdvisorEvent(turn.store, turn.sessionId, event);
    if (call?.usage.inputTokens) recordCall(turn.store, turn, call);
  });
  void log(event.event, { effort: event.effort ?? undefined, code: event.code ?? undefined });
  return eventLine(event);
}
