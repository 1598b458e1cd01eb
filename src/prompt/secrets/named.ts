import { anyMatch, isLiteral, isMixed, looksRandom } from "./values.ts";

/** A value with a digit in it, after a word for a secret in one of many languages. */
export const holdsNamedValue = (text: string): boolean => anyMatch(text, NAMED, isNamedSecret);

const KEY = "key|cl[eé]f?|clave|chave|schl[uü]ssel|ключ|キー|鍵|키";
const PASSWORD =
  "pass(?:w(?:or)?[dt]|phrase|e)?|pwd|contrase[nñ]a|senha|kennwort|парол|密[码碼]|口令|パスワード|비밀번호|비번|암호";
const TOKEN =
  "token|session cookie|secreto?|credential|segredo|jeton|токен|секрет|[密秘][钥鑰]|令牌|トークン|シークレット|토큰|시크릿";
const NAME = `${KEY}|${PASSWORD}|${TOKEN}`;
/** The rest of a name, as in `SECRET_KEY_BASE` or `apiKeyProd`. */
const SUFFIX = "s?(?:[_-][a-z\\d]{1,12}){0,2}(?:base|value|prod|live|dev|test|\\d)?(?!\\w)";
/** A few words, up to what assigns. It stops at the next name, so none is read twice. */
const PHRASE = `(?:(?!${NAME})[^\\n.,;:=："'(){}]){0,40}?(?:[:=：]| (?:is|to|es|est|ist|lautet|é) )`;
/** Nothing but marks, a `value` field, a type, an escaped line break, or a phrase. */
const GAP = `(?:|\\W{1,16}value|: ?[\\w&[\\]]{1,20} ?=|:\\\\n|${PHRASE})\\W{0,16}?`;
const VALUE = "(?=[!#-&*-/=?-Z^_a-z~]{0,40}\\d)[\\w+/!@#$%^&~][\\w+/=.!?@#$%^&*~-]{7,199}";
/** A secret's name, a short gap, and a value with a digit in it. */
const NAMED = new RegExp(
  `(${NAME})((?<![a-z])|${SUFFIX})(?!\\W?(?:${NAME})\\W)(${GAP})(${VALUE})(\\(?)`,
  "gi",
);
const IS_KEY = new RegExp(`^(?:${KEY})$`, "i");
const IS_PASSWORD = new RegExp(`^(?:${PASSWORD})$`, "i");
/** What stands before "key" when it is surely a credential, and before a name that is none. */
const CREDENTIAL = /(?:api|access|secret|private|account|encryption|signing|master|auth)[\W_]?$/i;
const HARMLESS =
  /(?:cache|primary|foreign|idempotency|public|pub|publishable|partition|sort|object|row|s3|redis|lookup|dedupe?|unique|page|next|continuation|sync|tests?|checks?|кэша?|кеша?|缓存|キャッシュ|캐시|主|公開|공개)[\W_]?$|\b(?:mon|hot|tur|by|com)$/i;
/** Words after the name which say that the value only identifies something. */
const IDENTIFIES =
  /(?<![a-z])(?:ids?|uuid|name|path|file|url|arn|hash|sha\d*|digest|checksum|fingerprint|etag|address|commits?|revision|branch|version|cach[eé]|prefix|p[uú]bli\w+|prima\w+)(?![a-z])|комм?ит|х[еэ]ш|к[еэ]ш|提交|哈希|コミット|ハッシュ|커밋|해시/i;
const ASSIGNS =
  /^[\s"'`*\\\]]*(?:(?:: ?[\w&[\]]+ ?)?(?:[:=：]|:=|=>)|is:?|es|est|ist|lautet|é|ь?:|ь? это|[是为為は는은]:?)[\s"'`*\\]*$/;
/** A type, a file, or a public address on a blockchain. */
const PUBLIC =
  /^(?:u?int|float|bytes|base|utf|sha|oauth|argon|ed|x)-?\d+[a-z]*$|^[~/].*\/.*[/._]|\.(?:pem|json|txt|png|jpg|ya?ml|[jt]s)$|^0x[\da-f]{40}$/i;
const COMMIT_OR_UUID = /^(?:[\da-f]{40}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;

/** The surer the name and the plainer the assignment, the less random the value has to look. */
function isNamedSecret(match: RegExpExecArray): boolean {
  const [, name = "", suffix = "", gap = "", written = "", call] = match;
  const value = written.replace(/[.!?*]{1,2}$/, "");
  if (call || !isMixed(value) || !isLiteral(value) || PUBLIC.test(value)) return false;
  const before = match.input.slice(Math.max(match.index - 14, 0), match.index);
  if (HARMLESS.test(before) || IDENTIFIES.test(suffix + gap) || /[<{]$/.test(gap)) return false;
  // "Cycle" and "article" end like the French for key.
  if (/^cl[eé]/i.test(name) && /[a-z]$/i.test(before)) return false;
  const sure = !IS_KEY.test(name) || CREDENTIAL.test(before);
  const flag = /--[\w-]*$/.test(before) && gap === " ";
  const assigned = ASSIGNS.test(gap) || flag;
  if (sure && assigned && (suffix === "" || IS_PASSWORD.test(name))) return true;
  if (!COMMIT_OR_UUID.test(value)) return looksRandom(value);
  const variable = assigned && /[A-Z]_$/.test(before);
  return variable || (sure && (assigned || (/^ \W?$/.test(gap) && !IS_PASSWORD.test(name))));
}
