import type { Skill, SkillMention } from "../domain/skill.ts";
import { excerpt } from "./excerpt.ts";
import { holdsSecret } from "./secrets.ts";
import { withoutEditorContext } from "./text/editor.ts";

/** A name in capitals is a shell variable. */
const MENTION = /\[\$([\w:-]{1,99})\]\(([^()\n]{1,999})\)|(?<![\w$])\$([a-z][\w:-]{0,98}\w)/g;
const MAX_MENTIONS = 32;
const SKILL_CHARS = 500;

export function skillMentions(text: string): SkillMention[] {
  const mentions = new Map<string, SkillMention>();
  for (const [, linked, path, bare = ""] of text.matchAll(MENTION)) {
    mentions.set(path ?? bare, { name: linked ?? bare, path });
    if (mentions.size === MAX_MENTIONS) break;
  }
  return [...mentions.values()];
}

/** What the classifier is shown: the user's request, then some of each skill that holds no secret. */
export function wholeRequest(prompt: string, skills: Skill[]): string {
  const excerpts = skills
    .map(({ name, description, body }) => `Skill ${name}: ${description}\n${body.trim()}`)
    .filter((text) => !holdsSecret(text))
    .map((text) => excerpt(text, SKILL_CHARS, ({ length }) => length));
  return [withoutEditorContext(prompt), ...excerpts].join("\n\n");
}
