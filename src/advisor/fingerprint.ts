import { stripVTControlCharacters } from "node:util";
import type { ConsultFields } from "./fields.ts";
import { withoutNoise } from "./noise.ts";

const FILE_TYPES =
  "[cm]?[jt]sx?|json|py|rs|go|java|kts?|scala|swift|rb|php|cs|[ch](?:pp)?|cc|exs?|dart|lua|sh|sql|vue|svelte|html|s?css|md|ya?ml|toml|xml|ini|conf|lock|gradle|tf|proto|csv|txt";

const FILES = [
  new RegExp(
    `(?<![\\p{L}\\p{N}_@./-])[\\p{L}\\p{N}_@./-]{1,300}\\.(?:${FILE_TYPES})(?!\\w|\\((?!\\d)|\\.\\w)`,
    "giu",
  ),
  /\b(?:dockerfile|makefile|gemfile)\b/gi,
];
const EXCEPTIONS = [/\b[A-Za-z]{2,60}(?:Error|Exception)\b/g];
const CODES = [
  /\b(?:E(?!RRORS?\b|XPECT|XIT\b|MPTY\b|NABLE)[A-Z]{3,14}|SIG[A-Z]{3,5}|(?:ERR|EAI|SQLITE)_[A-Z_]{2,60})\b/g,
  /\b(?:TS|CS|E|C|LNK|MSB|ORA-|P)\d{3,5}\b/g,
];
const STATUSES = [
  /\b(?:http(?:\/[\d.]{1,3})?|status(?:[ _]?code)?|error|returns|returned|got|received)["']?[ :=]{1,3}([45]\d\d)\b/gi,
  /\b([45]\d\d) \(?(?:bad|unauthorized|forbidden|not|conflict|too|unprocessable|internal|service|gateway)\b/gi,
];
const EXITS = [/\bexit(?:ed with)?(?: code| status)?:? ([1-9]\d{0,2})\b/gi];
const TESTS = [
  /\b(?:test_\w{1,100}|[Tt]est[A-Z]\w{1,100})\b(?!\.\w)/g,
  /\b(?:tests?|it)(?: |\()["'`]([^"'`\n]{1,200})["'`]/gi,
  /(?:^[ \t]{0,20}(?:[✕✗×✖●]|not ok \d{1,6} -)|\bFAIL {1,3}\S{1,300} >) ([^\n]{1,200})/gm,
];

/**
 * Each kind of name, by the letter that is stored. The first group that matched, or else the whole
 * match, is the name. An error also counts in `e`, where errors of unlike kinds meet; an exit code
 * does not, since one comes with any error.
 */
const KINDS = {
  f: FILES,
  x: EXCEPTIONS,
  c: CODES,
  s: STATUSES,
  e: [...EXCEPTIONS, ...CODES, ...STATUSES],
  q: EXITS,
  t: TESTS,
};

/** Products that are spelled like a file. */
const PRODUCT =
  /^(?:node|next|nuxt|nest|vue|react|angular|ember|backbone|alpine|solid|express|three|d3|p5|chart|moment|day|pdf|video|discord|socket)\.js$/;

const MAX_PATH_PARTS = 6;

export interface Description {
  /** The words of the goal and the problem. */
  topic: string;
  /** A path's parts run from the file's name outwards; any other name has one part. */
  names: { kind: string; parts: string[] }[];
}

/**
 * What tells one blocker from another: the goal and the problem, and the files, errors and tests
 * named there and in the evidence. It is text; only salted hashes of it may be stored.
 */
export function describeBlocker(
  { goal, problem, evidence }: ConsultFields,
  project: string,
): Description {
  const root = project.replaceAll("\\", "/").replace(/\/?$/, "/").normalize("NFKC");
  const clean = (text: string): string => {
    const plain = stripVTControlCharacters(text).normalize("NFKC").replaceAll("\\", "/");
    return root === "/" ? plain : plain.replaceAll("file://", "").replaceAll(root, "");
  };
  const texts = [goal, problem, evidence ?? ""].map(clean);
  const names = Object.entries(KINDS).flatMap(([kind, patterns]) =>
    namesIn(texts, patterns).map((name) => ({
      kind,
      parts: patterns === FILES ? name.split("/").reverse().slice(0, MAX_PATH_PARTS) : [name],
    })),
  );
  return { topic: JSON.stringify(texts.slice(0, 2).map(words)), names };
}

function namesIn(texts: string[], patterns: RegExp[]): string[] {
  const matches = texts.flatMap((text) =>
    patterns.flatMap((pattern) => [...text.matchAll(pattern)]),
  );
  const names = new Set(matches.map(([whole, name]) => words(name ?? whole)));
  return [...names].filter((name) => name && !PRODUCT.test(name)).sort();
}

/** Articles, and the small words that a removed time or position leaves behind. */
const FILLER = new Set(["a", "an", "the", "at", "in", "on", "after"]);

// Dots and slashes inside a word stay, so that src/a.ts keeps its "a".
function words(text: string): string {
  const found = withoutNoise(text.toLowerCase()).match(
    /[\p{L}\p{M}\p{N}]+(?:[./][\p{L}\p{M}\p{N}]+)*/gu,
  );
  return (found ?? []).filter((word) => !FILLER.has(word)).join(" ");
}
