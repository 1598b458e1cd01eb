import { stripVTControlCharacters } from "node:util";
import type { ConsultFields } from "./fields.ts";
import { withoutNoise } from "./noise.ts";

const FILE_TYPES =
  "[cm]?[jt]sx?|json|py|rs|go|java|kts?|scala|swift|rb|php|cs|[ch](?:pp)?|cc|exs?|dart|lua|sh|sql|vue|svelte|html|s?css|md|ya?ml|toml|xml|ini|conf|lock|gradle|tf|proto|csv|txt";

/** The first group that matched, or else the whole match, is the name. */
const NAMES = [
  // Files.
  new RegExp(
    `(?<![\\p{L}\\p{N}_@./-])[\\p{L}\\p{N}_@./-]{1,300}\\.(?:${FILE_TYPES})(?!\\w|\\((?!\\d)|\\.\\w)`,
    "giu",
  ),
  /\b(?:dockerfile|makefile|gemfile)\b/gi,
  // Errors.
  /\b[A-Za-z]{2,60}(?:Error|Exception)\b/g,
  /\b(?:E(?!RRORS?\b|XPECT|XIT\b|MPTY\b|NABLE)[A-Z]{3,14}|SIG[A-Z]{3,5}|(?:ERR|EAI|SQLITE)_[A-Z_]{2,60})\b/g,
  /\b(?:TS|CS|E|C|LNK|MSB|ORA-|P)\d{3,5}\b/g,
  /\b(?:http(?:\/[\d.]{1,3})?|status(?:[ _]?code)?|error|returns|returned|got|received)["']?[ :=]{1,3}([45]\d\d)\b/gi,
  /\b([45]\d\d) \(?(?:bad|unauthorized|forbidden|not|conflict|too|unprocessable|internal|service|gateway)\b/gi,
  /\bexit(?:ed with)?(?: code| status)?:? ([1-9]\d{0,2})\b/gi,
  // Tests.
  /\b(?:test_\w{1,100}|[Tt]est[A-Z]\w{1,100})\b(?!\.\w)/g,
  /\b(?:tests?|it)(?: |\()["'`]([^"'`\n]{1,200})["'`]/gi,
  /(?:^[ \t]{0,20}(?:[✕✗×✖●]|not ok \d{1,6} -)|\bFAIL {1,3}\S{1,300} >) ([^\n]{1,200})/gm,
];

/**
 * What makes two consults one blocker: the words of the goal and the problem, and the files,
 * errors and tests that the evidence names. It is text; only its salted hash may be stored.
 */
export function describeBlocker(
  { goal, problem, evidence }: ConsultFields,
  project: string,
): string {
  const root = project.replaceAll("\\", "/").replace(/\/?$/, "/").normalize("NFKC");
  const clean = (text: string): string => {
    const plain = stripVTControlCharacters(text).normalize("NFKC").replaceAll("\\", "/");
    return root === "/" ? plain : plain.replaceAll("file://", "").replaceAll(root, "");
  };
  const texts = [goal, problem, evidence ?? ""].map(clean);
  const names = [...new Set(texts.flatMap(namesIn).map(words))].filter(Boolean).sort();
  return JSON.stringify([...texts.slice(0, 2).map(words), names]);
}

const namesIn = (text: string): string[] =>
  NAMES.flatMap((pattern) => Array.from(text.matchAll(pattern), ([whole, name]) => name ?? whole));

/** Articles, and the small words that a removed time or position leaves behind. */
const FILLER = new Set(["a", "an", "the", "at", "in", "on", "after"]);

// Dots and slashes inside a word stay, so that src/a.ts keeps its "a".
function words(text: string): string {
  const found = withoutNoise(text.toLowerCase()).match(
    /[\p{L}\p{M}\p{N}]+(?:[./][\p{L}\p{M}\p{N}]+)*/gu,
  );
  return (found ?? []).filter((word) => !FILLER.has(word)).join(" ");
}
