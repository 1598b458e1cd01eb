/** A skill that a prompt mentions. Codex sends its text to the model along with the prompt. */
export interface Skill {
  name: string;
  description: string;
  body: string;
}

export interface SkillMention {
  name: string;
  /** Where a link such as `[$name](path)` points. */
  path?: string | undefined;
}
