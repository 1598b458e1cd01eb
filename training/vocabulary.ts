import { readdirSync, readFileSync } from "node:fs";
import { PART_OF_TAG } from "../src/prompt/controls/grammar.ts";
import { CUES, SIGNS } from "../src/prompt/text/cue-names.ts";
import type { StoredTable } from "../src/prompt/text/phrases.ts";
import { isNumber, toWords } from "../src/prompt/text/words.ts";
import { packPhrases } from "./automaton.ts";

const FOLDER = new URL("vocabulary/", import.meta.url);
const TAGS = { cues: CUES, signs: SIGNS, controls: Object.keys(PART_OF_TAG) };
type Section = keyof typeof TAGS;
type Phrases = Map<string, Set<string>>;

/** Every language's phrases as one table for each section. */
export function compileVocabulary(): Record<Section, StoredTable> {
  const tables: Record<Section, Phrases> = {
    cues: new Map(),
    signs: new Map(),
    controls: new Map(),
  };
  for (const file of readdirSync(FOLDER).sort()) {
    let section: Section = "cues";
    for (const [index, text] of readFileSync(new URL(file, FOLDER), "utf8").split("\n").entries()) {
      const line = text.trim();
      if (line === "" || line.startsWith("#")) continue;
      if (line.startsWith("[") && line.slice(1, -1) in TAGS) {
        section = line.slice(1, -1) as Section;
        continue;
      }
      const [, names = "", phrases = ""] = line.match(/^([\w ]+): (.+)$/) ?? [];
      const tags = names.split(" ");
      if (!tags.every((tag) => isTag(section, tag)))
        throw new Error(`${file}:${index + 1}: expected "tag: phrase, phrase" with a known tag`);
      for (const phrase of phrases.split(",").flatMap(expand).map(normalize).filter(Boolean))
        tables[section].set(phrase, new Set([...(tables[section].get(phrase) ?? []), ...tags]));
    }
  }
  return {
    cues: packPhrases(tables.cues),
    signs: packPhrases(tables.signs),
    controls: packPhrases(tables.controls),
  };
}

const isTag = (section: Section, tag: string): boolean =>
  TAGS[section].some((known) => known === tag) || (section === "controls" && isNumber(tag));

/** `a (b|c|)` stands for `a b`, `a c` and `a`. */
function expand(phrase: string): string[] {
  const group = phrase.match(/\(([^()]*)\)/);
  if (!group) return [phrase];
  return (group[1] ?? "").split("|").flatMap((option) => expand(phrase.replace(group[0], option)));
}

const normalize = (phrase: string): string =>
  phrase
    .split(" ")
    .filter(Boolean)
    .map((word) =>
      /^[@?]/.test(word) ? word : toWords(word).join(" ") + (word.endsWith("*") ? "*" : ""),
    )
    .join(" ");
