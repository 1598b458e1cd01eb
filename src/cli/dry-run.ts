import { isatty } from "node:tty";
import * as z from "zod/mini";
import { peekCatalog } from "../codex/catalog.ts";
import { errorMessage, TokenXError } from "../domain/errors.ts";
import { MAX_EVENT_BYTES, MAX_PROMPT_CHARS } from "../domain/limits.ts";
import { formatPair } from "../domain/pairs.ts";
import { validate } from "../domain/validate.ts";
import type { Outcome } from "../router/decide.ts";
import { explainDecision } from "../router/explain.ts";
import { newThreadFacts } from "../router/facts.ts";
import { parseJson } from "../system/json.ts";
import { readStdin, stdinLines, writeStdout } from "../system/stdio.ts";
import { decidePrompt } from "../turn/decide.ts";
import { openCommandContext } from "./context.ts";
import type { RouteOptions } from "./route.ts";

type Router = (prompt: string) => Promise<Outcome>;

export async function runRoute(words: string[], options: RouteOptions): Promise<void> {
  const context = await openCommandContext();
  const mayClassify = options.classify === true;
  const facts = { ...newThreadFacts(context.config, await peekCatalog()), mayClassify };
  const route: Router = (prompt) => {
    if (prompt.length > MAX_PROMPT_CHARS) {
      throw new TokenXError("too_large", `The prompt is over ${MAX_PROMPT_CHARS} characters.`);
    }
    return decidePrompt(context, prompt, facts);
  };
  if (!context.config.enabled)
    console.error(
      "tokenx: TokenX is switched off. Unset TOKENX_OFF, or run `tokenx config set enabled true`.",
    );
  if (options.batch) {
    if (words.length > 0) throw new TokenXError("invalid_input", "--batch reads stdin only.");
    return routeBatch(route);
  }
  const typed = words.length > 0 || isatty(0);
  const prompt = typed ? words.join(" ") : readStdin("The prompt", MAX_EVENT_BYTES);
  if (!prompt.trim()) throw new TokenXError("invalid_input", "Give a prompt, or pipe one in.");
  const outcome = await route(prompt);
  writeStdout(`${options.json ? JSON.stringify(toJson(outcome)) : toText(outcome, mayClassify)}\n`);
}

const lineSchema = z.object({ id: z.optional(z.unknown()), prompt: z.string() });

// A bad line is named on stderr and fails the run, but the other lines are still routed.
async function routeBatch(route: Router): Promise<void> {
  let number = 0;
  for (const line of stdinLines(MAX_EVENT_BYTES)) {
    number++;
    if (!line.trim()) continue;
    let result: object;
    try {
      const { id = null, prompt } = validate("It", lineSchema, parseJson("It", line));
      result = { id, ...toJson(await route(prompt)) };
    } catch (error) {
      console.error(`tokenx: line ${number}: ${errorMessage(error)}`);
      process.exitCode = 1;
      continue;
    }
    writeStdout(`${JSON.stringify(result)}\n`);
  }
}

function toJson({ decision, needsClassifier, plan, remarks }: Outcome): object {
  const { route, pair, floor, method, reasons } = decision;
  return {
    route,
    ...pair,
    floor,
    method,
    reasons,
    needsClassifier,
    ...(plan.length > 0 && { assignments: plan }),
    ...(remarks.length > 0 && { refusals: remarks }),
  };
}

function toText(
  { decision, needsClassifier, plan, remarks }: Outcome,
  classified: boolean,
): string {
  const skipped = needsClassifier && !classified;
  const moot = (code: string): boolean =>
    skipped && /^(classifier_off|agents_unmet|agents_unplanned)$/.test(code);
  return [
    ...explainDecision({ ...decision, reasons: decision.reasons.filter((code) => !moot(code)) }),
    ...remarks.map((remark) => `  ${remark}`),
    ...plan.map(
      ({ role, policy, pair, objective }) =>
        `  ${role}, ${policy}, on ${formatPair(pair)}: ${objective}`,
    ),
    ...(skipped
      ? ["  A real turn would also ask the classifier, a small model call; --classify does."]
      : []),
  ].join("\n");
}
