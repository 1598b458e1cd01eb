import type { Controls } from "./assessment.ts";
import { readControls } from "./controls/read.ts";
import { holdsSecret } from "./secrets.ts";
import { closesSentence, has, readTerms, splitAfter, type Terms } from "./text/cues.ts";
import { type Passages, splitPassages } from "./text/passages.ts";
import { toWords } from "./text/words.ts";

/** One reading of a prompt, which controls, floors and the scorer share. */
export interface ParsedPrompt {
  passages: Passages;
  controls: Controls;
  /** Some of the words were a control. */
  controlled: boolean;
  /** The user's own words, less the controls. */
  task: Terms;
  /** The task, then any reported text. */
  prose: Terms;
  pasted: Terms;
  /** A secret stands somewhere in it, pasted or not. */
  sensitive: boolean;
}

/** Others' text only hints at the kind of task, and its start is enough for that. */
const REPORTED_CHARS = 1000;
const PASTED_CHARS = 400;

export function parsePrompt(prompt: string): ParsedPrompt {
  const passages = splitPassages(prompt, introduces);
  const words = toWords(passages.own);
  const { controls, task } = readControls(words);
  const terms = readTerms(task);
  return {
    passages,
    controls,
    controlled: task.length < words.length,
    task: terms,
    prose: terms.concat(readTerms(toWords(passages.reported.slice(0, REPORTED_CHARS)))),
    pasted: readTerms(toWords(passages.pasted.slice(0, PASTED_CHARS))),
    sensitive: holdsSecret(prompt),
  };
}

const introduces = (line: string): boolean =>
  has(splitAfter(readTerms(toWords(line)), closesSentence).at(-1) ?? [], "intro");
