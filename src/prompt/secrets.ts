/** Formats that their issuers made recognizable. Every repeat is bounded, so a scan is linear. */
const ISSUED = [
  /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1[A-Z0-9]{20}/,
  // OpenAI, Anthropic, DeepSeek, OpenRouter; a slug such as sk-learn-pipeline is only short words.
  /\bsk-(?=[a-z_-]{0,24}(?:[\dA-Z]|[a-z]{16}))[\w-]{20}/,
  /\b(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16}/,
  // A search for the rare mark, and then a look behind it, is faster than one for each prefix.
  /_(?<=\b(?:gh[pousr]|github_pat|dckr_pat|npm(?=_[a-z]{0,30}[\dA-Z]))_)[\w-]{20}/,
  /\b(?:glpat-|pypi-AgE)[\w-]{20}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /\b(?:AIza|ya29\.|GOCSPX-)[\w-]{24}/,
  /\bx(?:ox[abeprs]|app)-\d[\w-]{9}|hooks\.slack\.com\/services\/T\w{6,14}\/B/,
  /[_.-](?<=\b(?:hf_|gsk_|xai-|sbp_|shpat_|dop_v1_|lin_api_|hvs\.))[A-Za-z0-9]{24}/,
  /\bSG\.[\w-]{20,24}\.[\w-]{20}|\d:AA[\w-]{33}/,
  /\beyJ[\w-]{10,300}\.eyJ[\w-]{10}/,
];

const BEARER = /(?:bearer|: basic) ([\w+/=.-]{16,60})/gi;
const URL_PASSWORD = /:\/\/[\w.-]{0,64}:([^\s/:@]{4,100})@/g;

const KEY = "key|cl[eé]f?|clave|chave|schl[uü]ssel|ключ|キー|鍵|키";
const PASSWORD =
  "pass(?:w(?:or)?[dt]|phrase|e)?|pwd|contrase[nñ]a|senha|kennwort|парол|密[码碼]|口令|パスワード|비밀번호|비번|암호";
const TOKEN =
  "token|secreto?|credential|segredo|jeton|токен|секрет|[密秘][钥鑰]|令牌|トークン|シークレット|토큰|시크릿";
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
const PLACEHOLDER =
  /your|example|changeme|placeholder|redacted|xxxx|\*\*\*|^[$<{%]|^pass(?:word)?$|^secret$/i;
/** A variable or a path to one, such as `process.env.S3_TOKEN`. */
const REFERENCE = /^[A-Z][A-Z\d]{0,20}(?:_[A-Z\d]{1,20})+$|^[a-z_]{1,20}\.[a-z_][\w.]*$/;
/** A type, a file, or a public address on a blockchain. */
const PUBLIC =
  /^(?:u?int|float|bytes|base|utf|sha|oauth|argon|ed|x)-?\d+[a-z]*$|^[~/].*\/.*[/._]|\.(?:pem|json|txt|png|jpg|ya?ml|[jt]s)$|^0x[\da-f]{40}$/i;
const COMMIT_OR_UUID = /^(?:[\da-f]{40}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
/** Every secret has one of these. Most short prompts do not, and so never compile the patterns. */
const HINT = /[\w-]{16}|PRIVATE KEY|\/\/|\d[^ ]{0,60}[a-zA-Z]|[a-zA-Z][^ ]{0,60}\d/;
const SHORT = 1000;
/** Past this many near misses the text is taken as sensitive, which bounds the work. */
const MAX_CANDIDATES = 20_000;

/** Whether a key, token, password or private key stands anywhere in the text, pasted or not. */
export function holdsSecret(text: string): boolean {
  if (text.length < SHORT && !HINT.test(text)) return false;
  if (ISSUED.some((pattern) => pattern.test(text))) return true;
  const near = nearValues(text);
  return (
    anyMatch(text, URL_PASSWORD, ([, value = ""]) => isLiteral(value)) ||
    anyMatch(near, BEARER, ([, value = ""]) => isMixed(value) && isLiteral(value)) ||
    anyMatch(near, NAMED, isNamedSecret)
  );
}

/** A digit with room for a value around it. */
const VALUE_SIGN = /\d(?:(?<=[!-~]{5})|(?=[!-~]{4}))/g;
/** No name and gap, and no value, is longer. */
const REACH = 200;

/** Only the stretches that could hold a named secret: the search for names is the slow part. */
function nearValues(text: string): string {
  const parts: string[] = [];
  let end = 0;
  VALUE_SIGN.lastIndex = 0;
  for (let sign = VALUE_SIGN.exec(text); sign; sign = VALUE_SIGN.exec(text)) {
    const start = Math.max(end, sign.index - REACH);
    if (start > end) parts.push("\n");
    end = sign.index + 2 * REACH;
    parts.push(text.slice(start, end));
    VALUE_SIGN.lastIndex = sign.index + REACH;
  }
  return parts.join("");
}

function anyMatch(
  text: string,
  pattern: RegExp,
  test: (match: RegExpExecArray) => boolean,
): boolean {
  pattern.lastIndex = 0;
  for (let candidates = 0; candidates < MAX_CANDIDATES; candidates++) {
    const match = pattern.exec(text);
    if (!match) return false;
    if (test(match)) return true;
    // A near miss may hold the name of a real one.
    pattern.lastIndex = match.index + 1;
  }
  return true;
}

const isLiteral = (value: string): boolean => !PLACEHOLDER.test(value) && !REFERENCE.test(value);

const isMixed = (value: string): boolean => /\d/.test(value) && /[a-z]/i.test(value);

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

/** Long, and hexadecimal or changing between digits and cases too often to be words. */
function looksRandom(value: string): boolean {
  if (value.length < 16) return false;
  if (/[a-z][A-Z]/.test(value) && countRuns(value) >= value.length * 0.4) return true;
  return (value.match(/[a-z\d]{12,}/gi) ?? []).some(
    (stretch) =>
      isMixed(stretch) &&
      (/^[\da-f]+$/i.test(stretch) || countRuns(stretch) >= Math.max(6, stretch.length / 4)),
  );
}

const countRuns = (text: string): number => text.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
