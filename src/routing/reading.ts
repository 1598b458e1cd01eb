import type { Controls } from "./assessment.ts";
import { readControls } from "./controls/read.ts";
import { has, readSentences, type Sentence } from "./text/cues.ts";
import { type Passages, splitPassages } from "./text/passages.ts";
import { toWords } from "./text/words.ts";

/** One reading of a prompt, which controls, floors and the scorer share. */
export interface Reading {
  passages: Passages;
  controls: Controls;
  /** Some of the words were a control. */
  controlled: boolean;
  /** The user's own words, less the controls. */
  task: Sentence[];
  reported: Sentence[];
  pasted: Sentence[];
}

/** Others' text only hints at the kind of task, and its start is enough for that. */
const REPORTED_CHARS = 1000;
const PASTED_CHARS = 400;

export function readPrompt(prompt: string): Reading {
  const passages = splitPassages(prompt, introduces);
  const words = toWords(passages.own);
  const { controls, task } = readControls(words);
  return {
    passages,
    controls,
    controlled: task.length < words.length,
    task: readSentences(task),
    reported: readSentences(toWords(passages.reported.slice(0, REPORTED_CHARS))),
    pasted: readSentences(toWords(passages.pasted.slice(0, PASTED_CHARS))),
  };
}

const introduces = (line: string): boolean =>
  has(readSentences(toWords(line)).at(-1) ?? [], "intro");
