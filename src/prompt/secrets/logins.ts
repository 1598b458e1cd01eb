import { anyMatch, isLiteral, isMixed, looksRandom } from "./values.ts";

/** Every login that `holdsLogin` finds is near one of these. */
export const LOGIN_SIGN =
  /[=:](?<=(?:word|wd|pass|phrase|secret|token|key|auth|cookie|session|sid|sessionid)\W{0,3}.)|word>|&sig=|sqlplus |htpasswd | -(?:[a-z]{0,4}u|[paw]|(?:store|key)pass|-(?:[a-z]*-)?(?:pass|user|cookie)|b )|sword |d by '|: basic /gi;

/** Passwords and sessions, which need not look random: only their place gives them away. */
export const holdsLogin = (text: string): boolean =>
  text !== "" &&
  (anyMatch(text, ASSIGNED, isAssignedSecret) ||
    IN_COMMANDS.some((form) => anyMatch(text, form, ([, value = ""]) => isPassword(value))) ||
    anyMatch(text, COOKIES, ([, pairs = ""]) => pairs.split(/; ?/).some(isSessionCookie)) ||
    anyMatch(text, SESSION, ([, value = ""]) => looksRandom(value) && !UUID.test(value)) ||
    anyMatch(text, BASIC, ([, value = ""]) => /^[ -~]+:[ -~]+$/.test(decoded(value))));

/** The rest of one command, continued lines included. */
const ARGUMENTS = String.raw`\b(?:[^\n|;]|(?<=\\\r?)\n){0,190}?`;
const VALUE = String.raw`["']?([^\s"'\x60]{3,200})`;

const IN_COMMANDS = [
  String.raw`\b(?:curl|https?|xh)${ARGUMENTS} (?:-[a-zA-Z]{0,4}[uUa] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,64}:(?!//)${VALUE}`,
  String.raw`\b(?:mysql|mariadb)[a-z-]{0,8}${ARGUMENTS} -p(?! |\d+:\d)${VALUE}`,
  String.raw`\b(?:sshpass|(?:docker|podman|az|oc|cf|helm registry) login|mongo(?:sh|dump|restore)?(?= -))${ARGUMENTS} -p ?(?![\d:]+\s)${VALUE}`,
  String.raw`\bredis-cli${ARGUMENTS} -a ${VALUE}`,
  String.raw`\b(?:sqlcmd|bcp)${ARGUMENTS} -P ?${VALUE}`,
  String.raw`\b(?:un)?zip${ARGUMENTS} -P ${VALUE}`,
  String.raw`\b(?:smbclient|rpcclient)${ARGUMENTS} -U ?["']?[^\s%]{1,64}%${VALUE}`,
  String.raw`\bsqlplus (?:-\w{1,9} ){0,3}\w{1,64}/([^\s@]{3,200})`,
  String.raw`\bhtpasswd -[a-zA-Z]{0,4}b[a-zA-Z]{0,4} \S{1,100} \S{1,64} ${VALUE}`,
  ` -(?:store|key)pass ${VALUE}`,
  String.raw`<(?:\w{1,20}:)?[Pp]assword>([^\s<]{3,200})</`,
  String.raw`&sig=([\w%+/]{20,200})`,
  String.raw`\bldap[a-z]{3,8}${ARGUMENTS} -w ?${VALUE}`,
  String.raw` --(?:[a-z]{1,12}-)?pass(?:word|phrase)?(?:=| (?!(?:flag|option|arg\w*|param\w*|and|for|the|with|when|from|that|instead|should|does\w*)\b|-))${VALUE}`,
  String.raw`(?:IDENTIFIED BY|identified by|PASSWORD|with password) '([^\s']{3,200})'`,
  String.raw`\bmachine \S{1,100}\s{1,9}login \S{1,100}\s{1,9}password ${VALUE}`,
  `:_(?:authToken|auth|password)=${VALUE}`,
].map((source) => new RegExp(source, "g"));

const ASSIGNED =
  /(pass(?:word|wd|phrase)?|pwd|secret(?:_?key)?|token|(?:api|access|private|account)[_-]?key)(\\?["']?(?: ?(?::=|=>|[=:]) ?| is:? )\\?["'`]?)([^\s"'`,;&<>(){}[\]\\]{4,200})(.?)/gi;
/** What a setting or a type is called, and no secret. */
const ORDINARY =
  /^(?:true|false|null|none|undefined|string|text|required|optional|hidden|empty|test|dummy|fake|0x[\da-f]{1,4}|[a-z_-]*[_-](?:password|token|secret|key|here))$|^[~./]|^[A-Z]:$/;

const TYPE = /^(?:[A-Z][a-z]+)+(?:Str|String|Field|Input|Type|Schema|Hash|Bytes|Error)$/;

const COOKIES = /(?:cookie["']?: ?|--cookie | -b )["']?([\w.-]{1,64}=[^\n"']{1,400})/gi;
const SESSION = /(?:sessionid|sessid|\bsid|(?:\b|_)session)=([\w%.+/:-]{16,200})/gi;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const BASIC = /: basic ([a-z\d+/]{8,200})/gi;

const decoded = (text: string): string => Buffer.from(text, "base64").toString("latin1");

const isPassword = (value: string): boolean =>
  isLiteral(value) && !ORDINARY.test(value) && !TYPE.test(value);

function isSessionCookie(pair: string): boolean {
  const [, name = "", value = ""] = /^([^=]*)=(\S*)/.exec(pair) ?? [];
  const isSession = /sess|sid|auth|token|jwt|remember|login/i.test(name) && value.length >= 8;
  return isLiteral(value) && (isSession || looksRandom(value));
}

/** In code a bare word is a variable, so it takes a quote, a settings file's form or an odd look. */
function isAssignedSecret(match: RegExpExecArray): boolean {
  const [, name = "", gap = "", written = "", next = ""] = match;
  const value = written.replace(/[.?:]+$/, "");
  const before = match.input.slice(Math.max(match.index - 20, 0), match.index);
  if (!isPassword(value) || /[([<]/.test(next) || NO_SECRET.test(before + name)) return false;
  const isQuoted = /["'`]$/.test(gap) && /["'`\\]/.test(next);
  const isVariable = name === name.toUpperCase() && /^ ?[=:] ?["']?$/.test(gap) && next !== " ";
  const isSetting = isVariable || (name === name.toUpperCase() && gap === "=");
  const isOdd = /^[A-Z][a-z]+[A-Z]|[a-z][!@#$%^*]+\w/.test(value) || isMixed(value);
  // A variable with so long a name would have capitals or underscores, and prose would go on.
  const isRunOn = /^[a-z]{12,}$/.test(written) && /^["']?$/.test(next) && !gap.includes("is");
  if (!/^p(ass|wd)/i.test(name)) {
    const isKey = value.length >= 12 && !/^0x|[/:.]/.test(value) && (isOdd || !/[_-]/.test(value));
    return isKey && (isSetting || ((isQuoted || isRunOn) && !/token/i.test(name)));
  }
  if (/^(pass|pwd)$/i.test(name) && !/[_;]$/.test(before)) return false;
  const isParameter = gap === "=" && /[;?&.]$/.test(before) && !/pass|pwd/i.test(value);
  const isLabel = /^(?:\w{0,12}[ _-]?)?password$/i.test(value) && !isOdd;
  return !isLabel && (isSetting || isQuoted || isParameter || isOdd || isRunOn);
}

const NO_SECRET =
  /(?:page|next|continuation|sync|public|csrf|[ebp]o?[sd]|tests?|checks?)[_-]?(?:token|pass)$|(?:by|com)pass$|(?:forgot|reset|change|show|hide|confirm|enter|invalid)[_-]?password$/i;
