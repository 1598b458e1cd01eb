import type { Skill } from "../domain/skill.ts";
import type { Controls } from "./assessment.ts";
import { readControls } from "./controls/read.ts";
import { readResetControl } from "./controls/reset.ts";
import { holdsSecret } from "./secrets.ts";
import { skillMentions } from "./skills.ts";
import { afterSuccess } from "./success.ts";
import { type CueTerms, closesSentence, has, readTerms, splitAfter, wordsOf } from "./text/cues.ts";
import { withoutEditorContext } from "./text/editor.ts";
import { isDocument, leadOf } from "./text/outline.ts";
import { type Passages, splitPassages } from "./text/passages.ts";
import { readSigns, type Signs } from "./text/signs.ts";
import { toWords } from "./text/words.ts";

/** One reading of a prompt, which controls, floors and the scorer share. */
export interface ParsedPrompt {
  passages: Passages;
  controls: Controls;
  /** It asks for the turn to go on after the usage limit's reset or, if false, not to. */
  afterReset: boolean | undefined;
  /** Some of the words were a control. */
  controlled: boolean;
  /** It opens by saying that the work succeeded. Those words are not part of `task`. */
  succeeded: boolean;
  /** The user's own words less the controls, and each skill's lead. Of a long document, its lead. */
  task: CueTerms;
  /** The same words as `task`, as the rules read them. */
  signs: Signs;
  /** The whole of a long document, and the skills' instructions. Here one phrase means little. */
  bulk: CueTerms;
  /** The task, then any reported text. */
  prose: CueTerms;
  pasted: CueTerms;
  /** It mentions a skill whose text is not known. */
  unreadSkill: boolean;
  /** A secret stands somewhere in it, pasted or not. */
  sensitive: boolean;
}

/** Others' text only hints at the kind of task, and its start is enough for that. */
const REPORTED_CHARS = 1000;
const PASTED_CHARS = 400;

/** `skills` are those that the prompt mentions. They add to its task, and hold no controls. */
export function parsePrompt(prompt: string, skills: Skill[] = []): ParsedPrompt {
  const passages = splitPassages(withoutEditorContext(prompt), introduces);
  const { afterReset, rest: words } = readResetControl(toWords(passages.own));
  const { controls, task: all } = readControls(words);
  const long = isDocument(passages.own, all);
  const lead = long ? readControls(toWords(leadOf(passages.own))).task : all;
  const skill = readSkills(skills);
  const said = readSigns(lead.concat(skill.lead));
  const rest = afterSuccess(said);
  const signs = rest ?? said;
  const task = readTerms(wordsOf(signs));
  const isRead = (name: string): boolean => skills.some((known) => known.name === name);
  return {
    passages,
    controls,
    afterReset,
    controlled: all.length < words.length,
    succeeded: rest !== undefined,
    task,
    signs,
    bulk: readTerms(long ? all.concat(skill.bulk) : skill.bulk),
    prose: task.concat(readTerms(toWords(passages.reported.slice(0, REPORTED_CHARS)))),
    pasted: readTerms(toWords(passages.pasted.slice(0, PASTED_CHARS))),
    unreadSkill: !skillMentions(passages.own).every(({ name }) => isRead(name)),
    sensitive: holdsSecret(prompt),
  };
}

/** A short skill is all lead. */
function readSkills(skills: Skill[]): { lead: string[]; bulk: string[] } {
  const parts = skills.map(({ description, body }) => {
    const { own } = splitPassages(body, introduces);
    const words = toWords(own);
    const long = isDocument(own, words);
    const lead = toWords(`${description}\n${long ? leadOf(own) : own}`);
    return { lead: [".", ...lead], bulk: long ? words : [] };
  });
  return { lead: parts.flatMap(({ lead }) => lead), bulk: parts.flatMap(({ bulk }) => bulk) };
}

const introduces = (line: string): boolean =>
  has(splitAfter(readTerms(toWords(line)), closesSentence).at(-1) ?? [], "intro");
