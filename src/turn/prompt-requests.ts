import type { Skill } from "../domain/skill.ts";
import { requestsAgents } from "../prompt/agent-requests.ts";
import type { ParsedPrompt } from "../prompt/parse.ts";
import type { Context } from "./context.ts";

/** Whether the user's own words, or a skill that they mention, ask for agents. */
export async function promptAsksForAgents(
  { run }: Context,
  { passages: { own } }: ParsedPrompt,
  skills: Skill[],
): Promise<boolean> {
  const asks = ({ description, body }: Skill): boolean =>
    requestsAgents(`${description}\n\n${body}`);
  if (requestsAgents(own) || skills.some(asks)) return true;
  if (!/skill/i.test(own)) return false;
  const mentions = [...own.matchAll(NAMED_SKILL)].flatMap(([, before, after]) =>
    [before, after].flatMap((name) => (name ? { name } : [])),
  );
  const { readMentionedSkills } = await import("../codex/skill-text.ts");
  return readMentionedSkills(mentions, run.cwd).some(asks);
}

/** The model also reads a skill that is named without a `$`, as in "follow the release skill". */
const NAMED_SKILL = /(?:([\w:-]{1,99})\W{1,2})?\bskill\b(?:\W{1,3}([\w:-]{1,99}))?/gi;
