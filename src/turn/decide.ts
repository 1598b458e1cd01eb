import { parsePrompt } from "../prompt/parse.ts";
import { decide, finish, type Outcome } from "../router/decide.ts";
import type { Facts } from "../router/facts.ts";
import { classifyIfUnsure } from "./classifier.ts";
import type { Context } from "./context.ts";

/** The whole decision of one prompt, for every door. It stores nothing: `commit` does. */
export async function decidePrompt(
  context: Context,
  text: string,
  facts: Facts,
  signal?: AbortSignal,
): Promise<Outcome> {
  const draft = decide(parsePrompt(text), facts);
  const classification = await classifyIfUnsure(context, { text, draft, facts, signal });
  return finish(draft, classification, facts);
}
