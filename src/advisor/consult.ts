import { TokenXError } from "../domain/errors.ts";
import { formatPair } from "../domain/pairs.ts";
import { type AdvisorEvent, threadEvents } from "../store/advisor-events.ts";
import { readChoices } from "../store/choices.ts";
import { type AskingTurn, askSol, recordEvent } from "./ask.ts";
import { blockerOf, fingerprintOf } from "./blockers.ts";
import { type ConsultFields, parseConsult } from "./fields.ts";
import { describeBlocker } from "./fingerprint.ts";
import { nextRung, type Rung } from "./ladder.ts";

export interface ConsultingTurn extends AskingTurn {
  project: string;
  progress(message: string): void;
}

const HOW_TO_ESCALATE =
  "call again with the same goal and problem, and say in medium_advice_evaluation what you tried and what happened.";

const AFTER_ADVICE: Record<Rung, string> = {
  "consult-medium": `Weigh this advice and act yourself. If it fails, ${HOW_TO_ESCALATE}`,
  "consult-high": "Weigh this advice and act yourself. It is the last on this blocker.",
};

interface Running {
  fingerprint: string;
  reply: Promise<string>;
  signal: AbortSignal | undefined;
}

/** By blocker. */
const running = new Map<string, Running>();

/** `sol_consult`. A refusal or a failure is thrown, in words that tell Luna what to do next. */
export async function consult(input: unknown, turn: ConsultingTurn): Promise<string> {
  const { pin } = readChoices(turn.store, turn.sessionId);
  if (pin) {
    const reason = `This thread is pinned to ${formatPair(pin)}, so no other model is asked.`;
    throw new TokenXError("pinned", `${reason} Go on without advice.`);
  }
  const fields = parseConsult(input);
  const events = threadEvents(turn.store, turn.sessionId);
  const earlier = [...events, ...running.values()].flatMap(({ fingerprint }) => fingerprint ?? []);
  const fingerprint = fingerprintOf(describeBlocker(fields, turn.project), earlier, (text) =>
    turn.store.key(`${turn.sessionId}\n${text}`),
  );
  const blocker = blockerOf(fingerprint);

  // Consults on one blocker at once share one call, unless that call is being cancelled.
  const other = running.get(blocker);
  if (other && !other.signal?.aborted) return other.reply;
  const past = events.filter((event) => blockerOf(event.fingerprint ?? "") === blocker);
  const own = { fingerprint, reply: climb(fields, fingerprint, past, turn), signal: turn.signal };
  running.set(blocker, own);
  try {
    return await own.reply;
  } finally {
    if (running.get(blocker) === own) running.delete(blocker);
  }
}

async function climb(
  fields: ConsultFields,
  fingerprint: string,
  past: AdvisorEvent[],
  turn: ConsultingTurn,
): Promise<string> {
  const step = nextRung(past);
  if (!step) return exhausted(fingerprint, turn);
  if (step === "consult-high" && !fields.medium_advice_evaluation?.trim()) {
    throw new TokenXError(
      "evaluation_needed",
      `Sol has advised on this blocker. Try that advice; if it fails, ${HOW_TO_ESCALATE}`,
    );
  }
  const { maxTokens } = turn.config.advisor;
  const answer = await askSol(turn, { step, fingerprint, fields, maxTokens });
  turn.progress(answer.line);
  if ("advice" in answer) return `${answer.line}\n${answer.advice}\n\n${AFTER_ADVICE[step]}`;
  throw new TokenXError(
    "consult_failed",
    `${answer.line}\n${answer.cause}\nNo consult was used up. Go on by yourself; if still stuck, call once more, then tell the user.`,
  );
}

function exhausted(fingerprint: string, turn: ConsultingTurn): string {
  const event = "escalation-exhausted";
  const line = recordEvent(turn, { event, fingerprint, effort: null, code: null });
  turn.progress(line);
  return `ESCALATION_EXHAUSTED: ${line}\nSol has advised twice on this blocker. Do not ask again or reword it. Go on with what you have, or tell the user what you tried and what still blocks you.`;
}
