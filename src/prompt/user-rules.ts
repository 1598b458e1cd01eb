import picomatch from "picomatch/posix.js";
import type { UserRules } from "./assessment.ts";
import type { Passages } from "./text/passages.ts";
import { fold } from "./text/words.ts";

type RuleRoute = keyof UserRules;
type Matcher = (ownText: string, paths: string[]) => boolean;

const MAX_PATH_CHARS = 260;
const WORD_EDGE = /[\w\u00c0-\u1fff]/;
const compiled = new WeakMap<UserRules[RuleRoute], Matcher>();

/** The highest route that a rule asks for. A path counts in pasted text too; a phrase does not. */
export function matchUserRules(rules: UserRules, passages: Passages): RuleRoute | undefined {
  const routes = (["deep", "standard"] as const).filter(
    (route) => rules[route].phrases.length + rules[route].paths.length > 0,
  );
  if (routes.length === 0) return undefined;
  const ownText = squeeze(passages.own);
  const paths = findPaths(`${passages.own}\n${passages.reported}\n${passages.pasted}`);
  return routes.find((route) => {
    const matcher = compiled.get(rules[route]) ?? compile(rules[route]);
    compiled.set(rules[route], matcher);
    return matcher(ownText, paths);
  });
}

function compile(rule: UserRules[RuleRoute]): Matcher {
  const phrases = rule.phrases.map(squeeze);
  // A prompt may give a path from any folder, so a glob matches at any depth.
  const globs = rule.paths.map((path) => {
    const glob = toSlashes(path)
      .replace(/^\.?\//, "")
      .replace(/\/$/, "/**");
    const matches = picomatch([`**/${glob}`, `**/${glob}/**/*`], { dot: true, nocase: true });
    // The word "payments" is not the folder `payments/`.
    return (name: string) => (name.includes("/") || !glob.includes("/")) && matches(name);
  });
  return (ownText, paths) =>
    phrases.some((phrase) => holdsPhrase(ownText, phrase)) ||
    globs.some((matches) => paths.some(matches));
}

function findPaths(text: string): string[] {
  const names = toSlashes(text).match(/[\w\u00c0-\u1fff./-]+/g) ?? [];
  const short = names.filter((name) => name.length <= MAX_PATH_CHARS);
  const paths = short.map((name) => name.replace(/^(?:\.{0,2}\/)+/, "").replace(/\.{1,3}$/, ""));
  return [...new Set(paths)].filter(Boolean);
}

function holdsPhrase(text: string, phrase: string): boolean {
  const joins = (a = "", b = "") => WORD_EDGE.test(a) && WORD_EDGE.test(b);
  for (let at = text.indexOf(phrase); at >= 0; at = text.indexOf(phrase, at + 1))
    if (!joins(text[at - 1], phrase[0]) && !joins(phrase.at(-1), text[at + phrase.length]))
      return true;
  return false;
}

const squeeze = (text: string): string => fold(text).replace(/\s+/g, " ");

const toSlashes = (text: string): string => text.replaceAll("\\", "/");
