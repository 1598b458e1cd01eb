import { readdirSync, readFileSync } from "node:fs";
import { PART_OF_TAG } from "../src/prompt/controls/grammar.ts";
import { CUES } from "../src/prompt/text/cue-names.ts";
import type { StoredTable } from "../src/prompt/text/phrases.ts";
import { isNumber, toWords } from "../src/prompt/text/words.ts";
import { packPhrases } from "./automaton.ts";

const FOLDER = new URL("vocabulary/", import.meta.url);
type Section = "cues" | "controls";

/** Every language's phrases as two tables: cues and controls. */
export function compileVocabulary(): Record<Section, StoredTable> {
  const tables = { cues: new Map<string, Set<string>>(), controls: new Map<string, Set<string>>() };
  for (const file of readdirSync(FOLDER).sort()) {
    let section: Section = "cues";
    for (const [index, text] of readFileSync(new URL(file, FOLDER), "utf8").split("\n").entries()) {
      const line = text.trim();
      if (line === "" || line.startsWith("#")) continue;
      if (line === "[cues]" || line === "[controls]") {
        section = line.slice(1, -1) as Section;
        continue;
      }
      const [, tag = "", phrases = ""] = line.match(/^(\w+): (.+)$/) ?? [];
      if (!isTag(section, tag))
        throw new Error(`${file}:${index + 1}: expected "tag: phrase, phrase" with a known tag`);
      for (const phrase of phrases.split(",").flatMap(expand).map(normalize).filter(Boolean))
        tables[section].set(phrase, (tables[section].get(phrase) ?? new Set()).add(tag));
    }
  }
  return { cues: packPhrases(tables.cues), controls: packPhrases(tables.controls) };
}

const isTag = (section: Section, tag: string): boolean =>
  section === "cues" ? CUES.some((cue) => cue === tag) : tag in PART_OF_TAG || isNumber(tag);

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
