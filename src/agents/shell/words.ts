import type { Word, WordPart } from "unbash";
import { ANY_WORD, ANY_WORDS, mayBeOption, OPERAND, OPERANDS, refuse, shown } from "./arguments.ts";
import type { Argument, Reading } from "./reading.ts";

/** What a program gets for a word, as far as that is known before the line runs. */
export function argumentOf(word: Word, reading: Reading, splits = true): Argument {
  const text = word.parts?.map((part) => textOf(part, reading, splits)).join("") ?? word.value;
  if (text.includes(ANY_WORDS)) return { text: ANY_WORDS };
  if (MAY_START_OPTION.test(text)) return { text: text.includes(OPERANDS) ? ANY_WORDS : ANY_WORD };
  const startsWithGlob = STARTS_WITH_GLOB.test(text);
  return {
    text: text.replaceAll(ANY_WORD, OPERAND).replaceAll(ONE_MATCH, OPERAND),
    startsWithGlob,
  };
}

/** One of the names that a glob matched, held by a variable. */
const ONE_MATCH = "\uE004";
const STARTS_WITH_GLOB = new RegExp(`^${OPERAND}*[${OPERANDS}${ONE_MATCH}]`);
// A variable can be empty, and an option is known only once its name has ended.
const MAY_START_OPTION = new RegExp(
  `^\\p{Co}*${ANY_WORD}|^[${OPERAND}${ONE_MATCH}]+-|^-(?!-[\\w-]+=).*\\p{Co}`,
  "su",
);

/** Notes what a variable may hold: one of the words, or anything. */
export function assign(
  name: string,
  words: readonly Word[] | undefined,
  reading: Reading,
  splits = true,
): void {
  if (!OWN_VARIABLE.test(name)) {
    refuse(
      `it sets ${shown(name)}, which a shell or a program may obey; use another lower-case name`,
    );
  }
  const values = words?.map((word) => argumentOf(word, reading, splits)) ?? [{ text: ANY_WORD }];
  reading.facts.add(`set ${name}`);
  for (const { text, startsWithGlob } of values) {
    if (mayBeOption(text) || text.startsWith("-")) reading.facts.add(`option ${name}`);
    if (startsWithGlob) reading.facts.add(`glob ${name}`);
    if (!/^[\w./+:=@-]+$/.test(text)) reading.facts.add(`splits ${name}`);
  }
}

/** zsh ties `path` and its like to the search paths. */
const OWN_VARIABLE =
  /^(?!(f|cd|man|module_)?path$|.*_proxy$)([a-z][a-z\d_]*|[A-Z_]|FILES?|DIR|ROOT|BASE)$/;

/** Commands that print a commit's id or an absolute path. */
const PRINTS_OPERAND =
  /^\$\((pwd|git merge-base( [\w./~^-]+)+|git rev-parse( --short| --show-toplevel| HEAD[~^\d]*)+)\)$/;

function textOf(part: WordPart, reading: Reading, splits: boolean): string {
  const unknown = splits ? ANY_WORDS : ANY_WORD;
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return part.value.includes("\0") ? unknown : part.value;
    case "DoubleQuoted":
      return part.parts.map((inner) => textOf(inner, reading, false)).join("");
    case "Glob":
      return splits && /^[\w*?[\]!^.-]+$/.test(part.text) ? OPERANDS : unknown;
    case "BraceExpansion":
      return /^\{\w[\w./-]*(,[\w.][\w./-]*)*\}$/.test(part.text) ? `_${OPERANDS}` : unknown;
    case "ProcessSubstitution":
      return OPERAND;
    case "CommandExpansion":
      return PRINTS_OPERAND.test(part.text) && !(splits && /pwd|toplevel/.test(part.text))
        ? OPERAND
        : unknown;
    case "SimpleExpansion":
    case "ParameterExpansion": {
      const name = /^\$\{?(\w+)\}?$/.exec(part.text)?.[1];
      const has = (fact: string): boolean => reading.facts.has(`${fact} ${name}`);
      if (name === "HOME" || (name === "PWD" && !splits)) return OPERAND;
      if (part.text.includes("@")) return ANY_WORDS;
      if (!has("set") || has("option") || (splits && has("splits"))) return unknown;
      return has("glob") ? ONE_MATCH : OPERAND;
    }
    default:
      return ANY_WORDS;
  }
}
