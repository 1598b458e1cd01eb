/** Formats that their issuers made recognizable. Every repeat is bounded, so a scan is linear. */
const ISSUED = [
  /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1[A-Z0-9]{20}/,
  // OpenAI, Anthropic, DeepSeek, OpenRouter; a slug such as sk-learn-pipeline is only short words.
  /\bsk-(?=[a-z_-]{0,24}(?:[\dA-Z]|[a-z]{16}))[\w-]{20}/,
  /\b(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16}/,
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_(?=[a-z]{0,30}[\dA-Z])|pypi-AgE|dckr_pat_)[\w-]{20}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /\b(?:AIza|ya29\.|GOCSPX-)[\w-]{24}/,
  /\bx(?:ox[abeprs]|app)-\d[\w-]{9}|hooks\.slack\.com\/services\/T\w{6,14}\/B/,
  /\b(?:hf_|gsk_|xai-|sbp_|shpat_|dop_v1_|lin_api_|hvs\.)[A-Za-z0-9]{24}/,
  /\bSG\.[\w-]{20,24}\.[\w-]{20}|\d:AA[\w-]{33}/,
  /\beyJ[\w-]{10,300}\.eyJ[\w-]{10}/,
];

/** A value given a secret's name, a bearer token, or a password within a URL. */
const NAMED =
  /(?:(?:api|access|secret|private|account)[_ -]?key|secret|token|passw(?:or)?d)["']?(?: {0,3}[:=] {0,3}| is )["']?([\w+/=.!@#%^&*~-]{8,60})(\(?)|(?:bearer|: basic) ([\w+/=.-]{16,60})|:\/\/[\w.-]{0,64}:([^\s/:@]{4,100})@/gi;
const PLACEHOLDER =
  /your|example|changeme|placeholder|redacted|xxxx|\*\*\*|^[$<{%]|^pass(?:word)?$|^secret$/i;
/** A variable or a path to one, such as `process.env.S3_TOKEN`. */
const REFERENCE = /^[A-Z][A-Z\d]{0,20}(?:_[A-Z\d]{1,20})+$|^[a-z_]{1,20}\.[a-z_][\w.]*$/;
/** Every secret has one of these. Most short prompts do not, and so never compile the patterns. */
const HINT = /[\w-]{16}|PRIVATE KEY|\/\/|\d[^ ]{0,60}[a-zA-Z]|[a-zA-Z][^ ]{0,60}\d/;
const SHORT = 1000;
/** Past this many near misses the text is taken as sensitive, which bounds the work. */
const MAX_CANDIDATES = 20_000;

/** Whether a key, token, password or private key stands anywhere in the text, pasted or not. */
export function holdsSecret(text: string): boolean {
  if (text.length < SHORT && !HINT.test(text)) return false;
  if (ISSUED.some((pattern) => pattern.test(text))) return true;
  let candidates = 0;
  for (const [, named, call, bearer, inUrl] of text.matchAll(NAMED)) {
    const value = named ?? bearer ?? inUrl ?? "";
    if (++candidates > MAX_CANDIDATES) return true;
    const random = inUrl !== undefined || (/\d/.test(value) && /[a-z]/i.test(value));
    if (random && !call && !PLACEHOLDER.test(value) && !REFERENCE.test(value)) return true;
  }
  return false;
}
