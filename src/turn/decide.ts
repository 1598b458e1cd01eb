import { parsePrompt } from "../prompt/parse.ts";
import { wholeRequest } from "../prompt/skills.ts";
import { decide, finish, type Outcome } from "../router/decide.ts";
import type { Facts } from "../router/facts.ts";
import { classifyIfUnsure } from "./classifier.ts";
import type { Context } from "./context.ts";
import { gatherSkills } from "./gather.ts";
import { promptAsksForAgents } from "./prompt-requests.ts";

/** The whole decision of one prompt, for every door. It stores nothing: `commit` does. */
export async function decidePrompt(
  context: Context,
  prompt: string,
  facts: Facts,
  signal?: AbortSignal,
): Promise<Outcome> {
  const skills = await gatherSkills(context, prompt);
  const parsed = parsePrompt(prompt, skills);
  const draft = decide(parsed, facts);
  const text = wholeRequest(prompt, skills);
  const classification = await classifyIfUnsure(context, { text, draft, facts, signal });
  const outcome = finish(draft, classification, facts);
  const asksForAgents =
    outcome.asksForAgents || (await promptAsksForAgents(context, parsed, skills));
  return { ...outcome, asksForAgents };
}
