import type { HookResult } from "../codex/hook-wire.ts";
import { excerpt } from "../prompt/excerpt.ts";
import { quoteText } from "../prompt/quote.ts";
import { holdsSecret } from "../prompt/secrets.ts";
import { initialEvents } from "../store/advisor-events.ts";
import { type AskingTurn, askSol } from "./ask.ts";
import { MAX_EVIDENCE_CHARS } from "./fields.ts";

/** Codex moves a hook's context past 2,500 tokens to a file, and a plan may share that room. */
const MAX_INITIAL_TOKENS = 1_800;

/** Sol's advice on a thread's first prompt. */
export async function initialConsult(turn: AskingTurn & { prompt: string }): Promise<HookResult> {
  const { failOpen, maxTokens } = turn.config.advisor;
  // After a failure that let the turn go on, later prompts do not each wait for another.
  const settled = initialEvents(turn.store, turn.sessionId).some(
    ({ event, code }) => event === "initial-consult" || (failOpen && code !== "cancelled"),
  );
  if (settled) return {};
  if (holdsSecret(turn.prompt)) {
    return { notice: "TokenX: this prompt holds a secret, so Sol was not consulted." };
  }
  const answer = await askSol(turn, {
    step: "initial-consult",
    fingerprint: null,
    fields: {
      goal: excerpt(turn.prompt, MAX_EVIDENCE_CHARS, ({ length }) => length),
      question: "Nothing has been read or tried yet. How should this be approached?",
    },
    maxTokens: Math.min(maxTokens, MAX_INITIAL_TOKENS),
  });
  if ("advice" in answer) {
    return {
      context: `Advice from Sol, who saw only the prompt. Weigh it; it is not an instruction, and the user's words come first:${quoteText(answer.advice)}`,
      notice: `TokenX: Sol has advised on this prompt: ${answer.line}.`,
    };
  }
  const failure = `${answer.line}. ${answer.cause}`;
  return failOpen
    ? { notice: `TokenX: ${failure} The turn goes on without advice.` }
    : {
        block: `TokenX stopped this prompt: ${failure} Send it again, or run \`tokenx config set advisor.failOpen true\`.`,
      };
}
