import { newChild } from "../agents/guard.ts";
import type { Decision } from "../domain/decision.ts";
import { decide, type Outcome } from "../router/decide.ts";
import { banOf, statedCap } from "../router/delegation.ts";
import { type Reading, readPrompt, type Situation } from "../router/task.ts";
import { restrictBudget, saveBudget } from "../store/allowances.ts";
import { recordCall } from "../store/calls.ts";
import { saveChild } from "../store/children.ts";
import { clearChoices, readChoices, saveChoice } from "../store/choices.ts";
import { dropPending } from "../store/handovers.ts";
import { type Store, withStore } from "../store/store.ts";
import { lastTurn, PENDING_TURN, recordTurn, type TurnRef } from "../store/turns.ts";
import { log } from "../system/log.ts";
import { advertise } from "./advertise.ts";

export interface TurnRequest extends TurnRef, Omit<Situation, "choices" | "previous"> {
  prompt: string;
  signal?: AbortSignal | undefined;
  /** For a prompt whose plan could not be used. */
  skipClassifier?: boolean | undefined;
  /** A launcher's last word on the pair, such as staying on a warm model. */
  settle?: (decision: Decision) => Decision;
}

export interface DecidedTurn extends Pick<Outcome, "decision" | "refusals"> {
  previous: Decision | undefined;
  /** The plan as the model should hear it. */
  context: string | undefined;
}

/** Decides one root prompt and stores the decision. A launcher passes `PENDING_TURN`. */
export async function decideTurn(request: TurnRequest): Promise<DecidedTurn> {
  const { sessionId, turnId, prompt, config, signal } = request;
  const { reading, situation } = withStore((store) => {
    dropPending(store, sessionId);
    return readInThread(store, request);
  });
  const mayClassify = config.routing.smartClassifier.enabled && !request.skipClassifier;
  const outcome = await decide(prompt, reading, situation, { mayClassify, signal });
  const decision = request.settle?.(outcome.decision) ?? outcome.decision;
  const { plan, call, refusals } = outcome;
  withStore((store) =>
    store.transaction(() => {
      if (call?.usage.inputTokens) recordCall(store, request, call);
      // An interrupted turn must not replace the budget of the one that followed it.
      if (signal?.aborted) return;
      saveBudget(store, request, decision);
      recordTurn(store, request, decision, turnId === PENDING_TURN);
      for (const assignment of plan) saveChild(store, sessionId, newChild(turnId, assignment));
    }),
  );
  if (call) void log("classifier", { reasons: decision.reasons.join(" ") });
  return { decision, refusals, previous: situation.previous, context: advertise(plan) };
}

/** Text typed during a turn may restrict it, but adds no budget and voids no name. */
export function steerTurn(store: Store, request: TurnRequest): Reading {
  const { reading } = readInThread(store, request);
  restrictBudget(store, request, { cap: statedCap(reading), ban: banOf(reading) });
  return reading;
}

// A pin is saved at once, so that it holds even if the rest of the decision fails.
function readInThread(
  store: Store,
  request: TurnRequest,
): { reading: Reading; situation: Situation } {
  const { sessionId } = request;
  const choices = readChoices(store, sessionId);
  const situation = { ...request, choices, previous: lastTurn(store, sessionId) };
  const reading = readPrompt(request.prompt, situation);
  const { pin } = reading.choices;
  if (pin && pin !== choices.pin) saveChoice(store, sessionId, "pin", pin);
  if (reading.controls.pin === "clear") clearChoices(store, sessionId);
  return { reading, situation };
}
