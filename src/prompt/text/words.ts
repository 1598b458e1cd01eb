import { familyOf } from "../../domain/pairs.ts";

const LETTER = "\\w\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u1fff";
const QUOTED = [
  "`[^`\\n]{1,400}`",
  '(?<!\\d)"[^"]{1,2000}"',
  "[“„][^“”„]{1,2000}[”“]",
  "«[^«»]{1,2000}»",
  "[「『][^「『」』]{1,2000}[」』]",
  `(?<![${LETTER}])['‘](?:[^'‘’\\n]|['’](?=[a-z])){1,300}['’](?![${LETTER}])`,
].join("|");
const TOKEN = new RegExp(
  `(${QUOTED})|(https?://[!-~]*[\\w/])|([@~./\\\\-]{0,3}[${LETTER}]+(?:(?:[./\\\\'’-]|::)[${LETTER}]+)*)|[\\u3005\\u3041-\\u9fff\\uac00-\\ud7a3\\u1100-\\u11ff]|([.。!;?:,、()—\\n]| - )`,
  "g",
);
const PUNCTUATION: Record<string, string> = {
  "?": "?",
  ":": ":",
  ",": ",",
  "、": ",",
  "(": ",",
  ")": ",",
  "—": ",",
  " - ": ",",
};
const CODE_FILE =
  /\.(?:[cm]?[jt]sx?|py|rs|go|rb|java|kt|swift|php|c|h|cc|cpp|hpp|cs|sh|sql|s?css|html|vue|svelte|dart|lua|tf|json|jsonc|ya?ml|toml|ini|xml|env|lock|log|csv|png|svg|jpg)$/;
const PATH = /^[@~./\\]|\\|\/.*[/_.-]|-.*\/|^(?:src|lib|app|docs?|tests?|pkg|feat|fix|feature)\//;
const PLAIN_WORD = /^[A-Z]?[a-z]+$/;
const IDENTIFIER = /_|::|^[a-z]{2,}[A-Z]|^(?!DeepSeek(?:-|$))[A-Z][a-z]+[A-Z][a-z]/;

/** Lower case without accents, since people type both with and without them. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  if (!/[^\0-\x7f]/.test(lower)) return lower;
  return lower
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replaceAll("ß", "ss")
    .replaceAll("ł", "l");
}

/**
 * Folded words and the marks `.` `?` `:` `,`. A Chinese, Japanese or Korean character is a word.
 * Quotes, paths, flags and identifiers become `@quote`, `@path` and so on: their text is not prose.
 */
export function toWords(text: string): string[] {
  const words: string[] = [];
  // A dash that opens a line is a bullet, not a flag.
  const plain = text.normalize("NFKC").replace(/^-(?!-)/gm, " ");
  for (const [token, quoted, url, compound, mark] of plain.matchAll(TOKEN)) {
    if (quoted) words.push(namesDocument(quoted.slice(1, -1)) ? "@doc" : "@quote");
    else if (url) words.push("@url");
    else if (compound && PLAIN_WORD.test(compound)) words.push(compound.toLowerCase());
    else if (compound) words.push(...splitCompound(compound));
    else if (!mark) words.push(token);
    else if (words.length > 0 && !endsSentence(words.at(-1))) words.push(PUNCTUATION[mark] ?? ".");
  }
  return words;
}

export const endsSentence = (word: string | undefined): boolean => word === "." || word === "?";

export const isMark = (word: string): boolean => endsSentence(word) || word === ":" || word === ",";

export const isNumber = (word: string): boolean =>
  word.charCodeAt(0) <= 57 && /^-?\d+(?:\.\d+)?$/.test(word);

/** Whether the word is one character of a script that does not mark where words end. */
export const isSyllable = (word: string | undefined): boolean =>
  (word?.charCodeAt(0) ?? 0) > 0x3000;

/** In words; two syllables make about one. */
export const lengthOf = (words: string[]): number =>
  words.reduce((sum, word) => sum + (isMark(word) ? 0 : isSyllable(word) ? 0.5 : 1), 0);

/** A family or slug, or anything with an effort after a slash: `sol`, `gpt-6.2-sol/high`. */
export const isModelName = (word: string): boolean =>
  /^gpt-?\d[\w.-]*(?:\/\w+)?$|^[\w.-]+\/(?:low|medium|x?high|max|ultra)$/.test(word) ||
  (/^[a-z]+(?:\/\w+)?$/.test(word) && familyOf(word.split("/")[0] ?? "") !== undefined);

const namesDocument = (name: string): boolean => /\.(?:mdx?|txt|rst)$/i.test(name);

function splitCompound(compound: string): string[] {
  const word = fold(compound);
  if (isNumber(word) || isModelName(word)) return [word];
  if (/^--?[a-z]/.test(word)) return ["@flag"];
  if (namesDocument(word)) return ["@doc"];
  if (CODE_FILE.test(word) || PATH.test(word.replace(/^\.{2,}(?!\/)/, ""))) return ["@path"];
  if (IDENTIFIER.test(compound)) return ["@name"];
  return word
    .replace(/['’](?=(?:t|s|re|m|ve|ll|d)$)/, "")
    .split(/[./'’-]/)
    .filter(Boolean);
}
