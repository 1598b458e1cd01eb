import { has, is } from "./text/cues.ts";
import type { Signs } from "./text/signs.ts";

/**
 * The words after an opening such as "thanks, that worked", or undefined if the prompt has none.
 * "If that worked", "it works locally" and "that worked, but…" tell of no success.
 */
export function afterSuccess(signs: Signs): Signs | undefined {
  const isPart = (term: Signs[number]): boolean =>
    is(term, "worked") || is(term, "courtesy") || /^[.,:]$/.test(term.words[0] ?? "");
  const found = signs.findIndex((term) => !isPart(term));
  const opening = found < 0 ? signs : signs.slice(0, found);
  if (!has(opening, "worked")) return undefined;
  const [next, ...rest] = signs.slice(opening.length);
  if (!next) return [];
  const [word = ""] = next.words;
  const goesOn = is(opening.at(-1), "worked") && !/^(?:and|so|then)$/.test(word);
  return goesOn || word === "?" || is(next, "but") ? undefined : [next, ...rest];
}
