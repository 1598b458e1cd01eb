import { isMark } from "../text/words.ts";
import { readClauses } from "./clauses.ts";

/**
 * Reads "continue after the reset" and its negation. It gives back the other words, or "continue"
 * where there are none, since the control alone goes on with the open task.
 */
export function readResetControl(words: string[]): { afterReset?: boolean; rest: string[] } {
  const cues = words.flatMap((word, index) => (CUE.test(word) ? index : []));
  // A control is near an end of a long text.
  const outer = cues.filter((_, index) => index < MOST_CUES || index >= cues.length - MOST_CUES);
  const controls = outer.flatMap((cue) => controlAt(words, cue) ?? []);
  const last = controls.at(-1);
  if (!last) return { rest: words };
  const { afterReset } = last;
  const rest = words.filter((_, at) => !controls.some(({ start, end }) => at >= start && at < end));
  return { afterReset, rest: afterReset && rest.every(isMark) ? ["continue"] : rest };
}

/** A quick look at a whole prompt, which spares most from being read for this control. */
export const mayNameReset = (prompt: string): boolean =>
  /reset|renews|r[eé]in[ií]|restable|redefini|zur.{1,2}ck|сброс|重置|恢[复復]|リセット|리셋|초기화/i.test(
    prompt,
  );

const MOST_WORDS = 24;
const MOST_CUES = 4;

interface Control {
  start: number;
  end: number;
  afterReset: boolean;
}

function controlAt(words: string[], cue: number): Control | undefined {
  const last = Math.min(words.length, cue + MOST_WORDS);
  for (let start = Math.max(0, cue - MOST_WORDS); start <= cue; start++) {
    if (!opensClause(words, start)) continue;
    for (let end = last; end > cue; end--) {
      if (!closesClause(words, end)) continue;
      const afterReset = wishIn(words.slice(start, end));
      if (afterReset === undefined) continue;
      const control = { start, end, afterReset };
      if (isCommand(words, control)) return control;
    }
  }
  return undefined;
}

// The words are folded, so they have no accents, and й is и. CJK is matched without its spaces.
const any = (...parts: string[]): string => `(?:${parts.join("|")})`;

const CUE =
  /^(?:resets?|renews|reinici\w*|restable\w+|redefini\w+|reinitiali\w+|zuruck\w+|сброс.*|置|复|復|セ|셋|화)$/;

const LINK = any("and|then|but|y|luego|pero|e|depois|mas|et|puis|mais|und|dann|aber|и|потом|но");
const POLITE = any(
  `${LINK}|please|ok|okay|yes|just|automatically|by yourself|on your own|where you left off|thanks`,
  "(?:can|could|would|will) you",
  "por favor|automaticamente|s il (?:te|vous) plait|automatiquement|bitte|automatisch",
  "пожалуиста|автоматически",
);
const NOT = any(
  "(?:i )?(?:dont|do not) want (?:you|it) to|(?:you )?(?:dont|do not) (?:need|have) to|no need to",
  "dont|do not|never|no|nao|ne|не|nicht|pas",
);
const GO = any(
  "(?:auto )?(?:continue|resume|go on|carry on|keep going|pick (?:it |this )?up|try again|retry|finish)",
  "continua|continues|continuar|sigue|sigas|reanuda|retoma|retome|prossiga",
  "continuez|reprends|reprenez|poursuis",
  "(?:mache?|arbeite) weiter|weitermachen|weiter|fortfahren|fortsetzen",
  "продолж(?:и|аи|ить|ите|аите)|возобнови",
);
const WHAT = any("(?:with )?(?:it|this|(?:the|this) (?:turn|task|goal|work))|working");
const LIMIT = any(
  "(?:(?:the|my|our) )?(?:(?:usage|rate|weekly|5 hour|five hour) )?(?:limits?|quota|usage)",
  "(?:(?:el|la|o|a|le|mi|meu|mon) )?(?:limite|cuota|cota|quota)",
  "(?:(?:das|mein) )?(?:limit|kontingent)",
);
const AFTER_RESET = any(
  `(?:after|at|on|upon) (?:${LIMIT} |the )?(?:next )?reset`,
  `(?:after|when|once|as soon as) (?:${LIMIT}|it) (?:resets|renews|(?:is|has|has been|gets) reset)`,
  `(?:despues del?|tras(?: el)?) (?:reinicio|restablecimiento|reset)(?: del? ${LIMIT})?`,
  `cuando se (?:reinicie|restablezca) ${LIMIT}`,
  `(?:depois d[oa]|apos(?: [oa])?) (?:reset|reinicio|redefinicao)(?: d[oa] ${LIMIT})?`,
  `quando ${LIMIT} (?:for redefinid[oa]|reiniciar)`,
  `apres (?:la reinitialisation|le reset)(?: (?:du|de) ${LIMIT})?`,
  `quand ${LIMIT} (?:est|sera) reinitialisee?`,
  "nach de[mr] (?:limit )?(?:reset|zurucksetzen|zurucksetzung)(?: des (?:limits|kontingents))?",
  `(?:wenn|sobald) ${LIMIT} zuruckgesetzt (?:ist|wird|wurde)`,
  "после сброса(?: лимита| лимитов| квоты)?|когда (?:лимит|квота) сбросится",
);
const SPACED = new RegExp(
  `^${any(
    `${GO}(?: ${WHAT})? ${AFTER_RESET}`,
    `${AFTER_RESET} ${GO}(?: ${WHAT})?`,
    `(?:mache?|arbeite|fahre?) ${AFTER_RESET} (?:weiter|fort)`,
  )}$`,
);
const UNSPACED = new RegExp(
  `^${any(
    "(?:请|請|然后|并)*(?:在|等|等到)?(?:(?:额度|額度|限额|配额|限制|用量)(?:重置|恢复|恢復)|重置)了?(?:之|以)?[后後]?(?:再|请|自动|自動)*(?:继续|繼續)(?:工作|执行|任务)?吧?",
    "(?:(?:制限|上限|クォータ)[のが])?リセット(?:後に?|の後[でに]?|されたら|したら)(?:自動で)?(?:続けて|続行(?:して)?|再開(?:して)?|続けないで)(?:ください|下さい)?",
    "(?:(?:한도|할당량)[가이]?)?(?:리셋|초기화)(?:후에?|이후에?|되면|된후에?)(?:자동으로)?(?:계속|이어서)(?:진행)?(?:해|해줘|해주세요|하세요|하지마|하지마세요)?",
  )}$`,
);
const POLITE_WORDS = new RegExp(`(?<= )${POLITE} `, "g");
const NEGATIONS = new RegExp(`(?<= )${NOT} `, "g");
const CJK_NEGATION = /不要|别|別|ないで|하지마/;
const IS_NEGATION = new RegExp(`^(?:${NOT}|not)$`);
const IS_LINK = new RegExp(`^${LINK}$`);
const NAMES_LIMIT = /limit|quota|cuota|лимит/;
/** The way that a specification speaks of a program's own reset or limit. */
const PROGRAMS_WORDS = /retry|try again|rate limit|(?:after|at|on|upon) reset/;

const opensClause = (words: string[], start: number): boolean =>
  !isMark(words[start] ?? "") &&
  (isMark(words[start - 1] ?? ".") || IS_LINK.test(words[start] ?? ""));

const closesClause = (words: string[], end: number): boolean =>
  words[end] === "and" || (isMark(words[end] ?? ".") && words[end] !== ":");

/** True for the wish, false for its negation. */
function wishIn(words: string[]): boolean | undefined {
  const said = words.filter((word) => word !== ",");
  // "No, continue after the reset" negates nothing.
  if (words[1] === "," && words[0] === "no") return undefined;
  const text = ` ${said.join(" ")} `.replace(POLITE_WORDS, "");
  const affirmed = text.replace(NEGATIONS, "");
  if (SPACED.test(affirmed.trim())) return affirmed === text;
  const joined = said.join("");
  return UNSPACED.test(joined.replace(/不要|别|別/, "")) ? !CJK_NEGATION.test(joined) : undefined;
}

/** "The job should pause and resume after the reset" describes; "If you hit the limit, …" commands. */
function isCommand(words: string[], { start, end, afterReset }: Control): boolean {
  const sentence = words.slice(0, start).findLastIndex((word) => word === "." || word === "?") + 1;
  const lead = words.slice(sentence, start);
  const { hypothetical, dictated } = readClauses(words.slice(sentence, start + 2)).at(-1) ?? {};
  if (dictated) return false;
  if (lead.includes("you") && NAMES_LIMIT.test(lead.join(" "))) return true;
  if (hypothetical) return false;
  const isAlone = words.every((word, at) => isMark(word) || (at >= start && at < end));
  if (isAlone || !afterReset) return true;
  // "Press reset, and continue after the reset" and "Don't wait and continue after the reset".
  const isOtherReset = mayNameReset(lead.join(""));
  const ownClause = lead.slice(lead.findLastIndex(isMark) + 1);
  const mayBeNegated = ownClause.some((word) => IS_NEGATION.test(word));
  return !isOtherReset && !mayBeNegated && !PROGRAMS_WORDS.test(words.slice(start, end).join(" "));
}
