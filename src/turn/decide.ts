import { parsePrompt } from "../prompt/parse.ts";
import { wholeRequest } from "../prompt/skills.ts";
import { classifierObstacle, type Draft, decide, finish, type Outcome } from "../router/decide.ts";
import type { Facts } from "../router/facts.ts";
import { classifyIfUnsure } from "./classifier.ts";
import type { Context } from "./context.ts";
import { gatherSkills } from "./gather.ts";
import { promptAsksForAgents } from "./prompt-requests.ts";

/**
 * The whole decision of one prompt, for every door. It stores nothing: `commit` does.
 * A door that cannot apply a route says by `wantsRoute` whether one is worth a model call.
 */
export async function decidePrompt(
  context: Context,
  prompt: string,
  gathered: Facts,
  signal?: AbortSignal,
  wantsRoute?: (draft: Draft, isAskedForAgents: boolean) => Promise<boolean>,
): Promise<Outcome> {
  const skills = await gatherSkills(context, prompt);
  const parsed = parsePrompt(prompt, skills);
  // Such a turn runs only once the window that is used up has been reset.
  const facts = parsed.afterReset
    ? { ...gathered, shortage: gathered.shortageAfterReset }
    : gathered;
  const draft = decide(parsed, facts);
  const text = wholeRequest(prompt, skills);
  const asks = () => promptAsksForAgents(context, parsed, skills);
  const isForRoute = draft.needsClassifier && !draft.needsPlan && !classifierObstacle(facts);
  const isUnneeded = isForRoute && wantsRoute && !(await wantsRoute(draft, await asks()));
  const classification = isUnneeded
    ? { reply: "classifier_unneeded" as const }
    : await classifyIfUnsure(context, { text, draft, facts, signal });
  const outcome = finish(draft, classification, facts);
  return { ...outcome, asksForAgents: outcome.asksForAgents || (await asks()) };
}
