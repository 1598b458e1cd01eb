import { holdsLogin, LOGIN_SIGN } from "./secrets/logins.ts";
import { holdsNamedValue } from "./secrets/named.ts";
import { anyMatch, isLiteral, isMixed } from "./secrets/values.ts";

/** Formats that their issuers made recognizable. Every repeat is bounded, so a scan is linear. */
const ISSUED = [
  /-----BEGIN[A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1[A-Z0-9]{20}/,
  // A search for the rare mark, and then a look behind it, is faster than one for each prefix.
  // OpenAI, Anthropic, DeepSeek, OpenRouter; a slug such as sk-learn-pipeline is only short words.
  /-(?:(?<=(?<![a-zA-Z])sk-)(?=[a-z_-]{0,24}(?:[\dA-Z]|[a-z]{16}))[\w-]{20}|(?<=\b(?:glpat|GOCSPX|xai|pplx|PMAK)-)\w[\w-]{19}|(?<=pypi-)AgE[\w-]{20}|(?<=\bx(?:ox[abeoprs]|app)-)(?=[a-z-]{0,12}[\dA-Z])[\w-]{10})/,
  /_(?<=(?<![a-zA-Z])(?:gh[pousr]|github_pat|dckr_pat|lin_api|npm(?=_[a-z_]{0,30}[\dA-Z][a-z]|_[a-z]{0,30}[\dA-Z])|ops(?=_ey))_)[\w+/-]{20}|_(?<=(?<![a-zA-Z])(?:[sr]k_(?:live|test)|whsec)_)[A-Za-z0-9]{16}|_(?<=(?<![a-zA-Z])(?:hf|gsk|sbp|shp(?:at|ca|pa|ss)|do[opr]_v1|glsa|r8)_)[A-Za-z0-9]{24}/,
  /\bA(?:(?:3T[A-Z0-9]|KIA|SIA|GPA|IDA|ROA|IPA|NPA|NVA)[A-Z0-9]{16}\b|Iza[\w-]{24})/,
  /\.(?:(?<=\b(?:ya29|hvs)\.)[\w-]{24}|(?<=(?<![a-zA-Z])SG\.)[\w-]{16,128}\.[\w-]{16}|eyJ(?<=\beyJ[\w-]{10,300}\.eyJ)[\w-]{10}|slack\.com\/services\/T\w{1,40}\/B\w{1,40}\/\w)/,
  /:(?:(?<=\d:)AA[\w-]{33}|x-oauth-basic@(?<=\w{20}:x-oauth-basic@))/,
];

const BEARER = /(?:bearer|: basic) ([\w+/=.-]{16,60})/gi;
const URL_PASSWORD = /:\/\/[^\s/:"']{0,256}:([^\s/@]{3,256})@/g;

/** Every other secret has one of these. Most short prompts do not, and so never compile the patterns. */
const HINT = /[\w-]{16}|PRIVATE KEY|\/\/|\d[^ ]{0,60}[a-zA-Z]|[a-zA-Z][^ ]{0,60}\d/;
const SHORT = 1000;

/** Whether a key, token, password or private key stands anywhere in the text, pasted or not. */
export function holdsSecret(text: string): boolean {
  if (holdsLogin(nearSigns(text, LOGIN_SIGN))) return true;
  if (text.length < SHORT && !HINT.test(text)) return false;
  if (ISSUED.some((pattern) => pattern.test(text))) return true;
  const near = nearSigns(text, VALUE_SIGN);
  return (
    anyMatch(text, URL_PASSWORD, ([, value = ""]) => isLiteral(value)) ||
    anyMatch(near, BEARER, ([, value = ""]) => isMixed(value) && isLiteral(value)) ||
    holdsNamedValue(near)
  );
}

/** A digit with room for a value around it. */
const VALUE_SIGN = /\d(?:(?<=[!-~]{5})|(?=[!-~]{4}))/g;
/** No name and gap, and no value, is longer. */
const REACH = 200;

/** Only the stretches that could hold a named secret: the search for names is the slow part. */
function nearSigns(text: string, signs: RegExp): string {
  const parts: string[] = [];
  let end = 0;
  signs.lastIndex = 0;
  for (let sign = signs.exec(text); sign; sign = signs.exec(text)) {
    const start = Math.max(end, sign.index - REACH);
    if (start > end) parts.push("\n");
    end = sign.index + 2 * REACH;
    parts.push(text.slice(start, end));
    signs.lastIndex = sign.index + REACH;
  }
  return parts.join("");
}
