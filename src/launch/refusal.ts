import type { TurnFailure } from "../codex/app-server/protocol.ts";
import type { Decision, Pause } from "../domain/decision.ts";
import { formatPair, type Pair, samePair } from "../domain/pairs.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import type { Fallbacks } from "../router/availability.ts";
import { savePause } from "../store/pauses.ts";
import type { Context } from "../turn/context.ts";

/** One try of a turn on a pair. */
export interface Attempt {
  pair: Pair;
  fallbacks: Fallbacks;
  /** The model has answered at least one request. */
  answered: boolean;
}

export type Refusal = Omit<Pause, "until">;

/** How a refused turn goes on. */
export interface Recovery extends Pick<Attempt, "pair" | "fallbacks"> {
  /** Paused only once the new pair has answered, which shows that our choice was the cause. */
  refusal: Refusal;
  reason: ReasonCode;
  notice: string;
}

/** Undefined when the failure is not about TokenX's choice, or there is nowhere else to go. */
export function recoveryFrom(failure: TurnFailure, attempt: Attempt): Recovery | undefined {
  const { pair: refused, fallbacks } = attempt;
  const kind = refusedMove(failure, attempt);
  const pair = kind && fallbacks[kind];
  if (!kind || !pair || samePair(pair, refused)) return undefined;
  const sameModel = pair.model === refused.model;
  if (kind === "switch" && sameModel) return undefined;
  const onlyEffort = sameModel || /effort/i.test(failure.message);
  const target = onlyEffort ? formatPair(refused) : refused.model;
  const what = kind === "pair" ? formatPair(refused) : `this thread's history on ${refused.model}`;
  return {
    pair,
    fallbacks: { ...fallbacks, [kind]: undefined },
    refusal: { kind, target: kind === "pair" ? target : "" },
    reason: kind === "pair" ? "pair_refused" : "switch_refused",
    notice: `TokenX: your provider refused ${what}, so this turn goes on with ${formatPair(pair)}.`,
  };
}

/** False where the user's own quota or login failed, which says nothing of what the provider can do. */
export const isProvidersFault = ({ message, codexErrorInfo: name }: TurnFailure): boolean =>
  !/usage ?limit|rate ?limit|unauthorized/i.test(`${JSON.stringify(name)} ${message}`);

export const decisionAfter = (
  decision: Decision,
  { pair, reason }: Pick<Recovery, "pair" | "reason">,
): Decision => ({ ...decision, pair, reasons: [...new Set([...decision.reasons, reason])] });

export function pauseForADay({ store, run, now }: Context, refusals: Refusal[]): void {
  for (const refusal of refusals) {
    savePause(store, run.provider ?? "", { ...refusal, until: now + DAY_MS });
  }
}

const DAY_MS = 86_400_000;

const NAMES_PAIR = /model|deployment|effort|\bgpt-/i;
/** Codex shows a 400's body as it came, and only the message of a "model not found". */
const BAD_REQUEST = /^\s*(\{|$)|^unexpected status 40[04]\b|^bad request/i;
const MISSING = /not[ _](found|exist|supported|available|have access)|no such|unknown|unsupported/i;
const STATES_CAUSE = /"(code|param)":\s*"/;
/** Any other name is Codex's own diagnosis, such as a full context or a policy. */
const UNDIAGNOSED = ["other", "badRequest"];

function refusedMove(
  { message, codexErrorInfo: name }: TurnFailure,
  { answered }: Attempt,
): keyof Fallbacks | undefined {
  if (/invalid_encrypted_content|encrypted content/i.test(message)) return "switch";
  if (name === "modelNotFound") return "pair";
  if (typeof name === "string" && !UNDIAGNOSED.includes(name)) return undefined;
  const namesPair = NAMES_PAIR.test(message.replace(/, url: .*/s, ""));
  if (!BAD_REQUEST.test(message)) {
    const hasOtherStatus = /\bstatus:? \d{3}\b/.test(message);
    return namesPair && MISSING.test(message) && !hasOtherStatus ? "pair" : undefined;
  }
  // A first request that is refused with no cause is tried on the other pair, to find out.
  return namesPair || (!answered && !STATES_CAUSE.test(message)) ? "pair" : undefined;
}
