import {
  type ArgumentCheck,
  isExact,
  OPERAND,
  refuse,
  requireVisibleOptions,
  shown,
} from "./arguments.ts";

export const checkSed: ArgumentCheck = (args, program) => {
  requireVisibleOptions(args, program);
  const scripts: string[] = [];
  let first: string | undefined;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (/^-[nErsuz]*e$|^--expression$/.test(arg)) scripts.push(args[++index] ?? "");
    else if (!/^-./.test(arg)) first ??= scripts.length === 0 ? arg : "";
    else if (/^-[nErsuz]*[iI]|^--i/.test(arg)) refuse(`sed ${shown(arg)} edits files in place`);
    else if (!/^-[nErsuz]+$|^--(quiet|silent|regexp-extended|version)?$/.test(arg)) {
      refuse(`sed ${shown(arg)} is not a known read-only option`);
    }
  }
  // BSD's sed takes the first operand for the script even when -e follows it.
  for (const script of [first ?? "", ...scripts]) {
    if (!isExact(script)) refuse("sed's script is filled in, so it cannot be checked");
    if (script.replace(SED_STEP, "") !== "") {
      refuse("sed's script is not made only of p, d, q, n, = and s without the w or e flag");
    }
  }
};

export const checkAwk: ArgumentCheck = (args, program) => {
  let index = 0;
  for (; /^-[Fv]/.test(args[index] ?? ""); index++) if (args[index]?.length === 2) index++;
  const [script = "", ...operands] = args.slice(index);
  if (script.startsWith("-")) refuse(`awk ${shown(script)} is not a known read-only option`);
  if (!isExact(script)) refuse("awk's program is filled in, so it cannot be checked; use -v");
  requireVisibleOptions([...args.slice(0, index), ...operands], program);
  if (!isExact(args.slice(0, index).join("").replaceAll(OPERAND, ""))) {
    refuse("an option of awk could become several words; quote it");
  }
  if (operands.some((arg) => /^-[^-]|^--./.test(arg)))
    refuse("awk has an option after its program");
  const code = awkCode(script);
  if (/system|@|\|/.test(code.replaceAll("||", ""))) refuse("awk's program can start a program");
  if (redirectsOutput(code)) refuse("awk's program prints to a file");
};

/** Where a bracket holds the delimiter, programs disagree on the pattern's end. */
const patternUpTo = (end: string): string =>
  String.raw`(?:\\[^\n]|\[\^?(?:\[:\w+:\]|\\[^\]\n${end}]|[^\][\\\n${end}^])(?:\[:\w+:\]|\\[^\]\n${end}]|[^\][\\\n${end}])*\]|[^\\\n[${end}])*`;

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|/${patternUpTo("/")}/I?)`;
const SUBSTITUTION = [..."/|#,:@!"]
  .map((end) => {
    const replacement = String.raw`(?:\\[^\n]|[^\\\n${end}])*`;
    return `s[${end}]${patternUpTo(end)}[${end}]${replacement}[${end}][gipI\\d]*`;
  })
  .join("|");
const SED_STEP = new RegExp(
  String.raw`[\s;}]+|(?:${ADDRESS}(?:, *\+?${ADDRESS})? *!? *)?(?:\{|(?:[pPdDqQnNhHgGxl=]|${SUBSTITUTION})(?= *(?:[;}\n]|$)))`,
  "gy",
);

const AWK_STRING = /"(?:\\.|[^"\\\n])*"/y;
const AWK_PATTERN = new RegExp(`/${patternUpTo("/")}/`, "y");

/** The program less its strings and patterns, which may hold any character. */
function awkCode(script: string): string {
  const unclear = (): never => refuse("awk's program is too unusual to be checked");
  let code = "";
  for (let at = 0; at < script.length; ) {
    const char = script.charAt(at);
    let literal = char === '"' ? AWK_STRING : undefined;
    if (char === "#" || char === "\\") unclear();
    if (char === "/") {
      const before = code.replace(/[ \t]+/g, " ").trimEnd();
      if (/(^|[(,{};!~&|=?:])$/.test(before) || /\n[ \t]*$/.test(code)) literal = AWK_PATTERN;
      // Only after a value is a slash surely a division.
      else if (script.includes("/", at + 1) && !endsInValue(before)) unclear();
    }
    if (literal) literal.lastIndex = at;
    at += literal ? (literal.exec(script) ?? unclear())[0].length : 1;
    code += literal ? " 0" : char;
  }
  return code;
}

const endsInValue = (code: string): boolean =>
  code.endsWith(")")
    ? !/\b(if|while|for)\b/.test(code)
    : /[\w\]]$/.test(code) && !/(printf?|return|else|do|in|case|exit|getline|length)$/.test(code);

/** In a print statement, `>` compares only inside parentheses. */
function redirectsOutput(code: string): boolean {
  let depth: number | undefined;
  for (const [token] of code.matchAll(/print|[();}>]/g)) {
    if (token === "print") depth = 0;
    else if (depth === undefined) continue;
    else if (token === "(") depth++;
    else if (token === ")") depth--;
    else if (token !== ">") depth = undefined;
    else if (depth <= 0) return true;
  }
  return false;
}
