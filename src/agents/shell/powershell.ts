import { ANY_WORDS, OPERANDS, refuse, shown, words } from "./arguments.ts";
import type { Argument, Reading } from "./reading.ts";

/** Refuses a line that may do more than read when PowerShell runs it. Only a subset is understood. */
export function checkPowerShell(line: string, reading: Reading): void {
  const tokens = line.match(TOKEN) ?? [];
  if (tokens.join("") !== line) unknown(line.slice(tokens.join("").length));
  checkStatements({ tokens: tokens.reverse(), reading, isArgument: false }, undefined);
}

/** Whether the line is plainly meant for PowerShell, which decides whose reason a refusal gives. */
export const looksLikePowerShell = (line: string): boolean =>
  /(^|[\s;|({])[A-Z][a-z]+(To|From|Each)?-[A-Z][a-z]|\$env:/.test(line);

const STRING = String.raw`'(?:''|[^'‘-‛])*'|"(?:\$(?![({])|[^"“-„$\x60])*"`;
const VARIABLE = String.raw`\$(?:env:)?\w+`;
const DISCARD = String.raw`[2*]?> ?\$null\b|2>&1`;
const BARE = String.raw`[^\s'"‘-„\x60$@#;|&<>(){}[\],=–-―]+`;
const TOKEN = new RegExp(
  String.raw`[ \t]+|${STRING}|${DISCARD}|${VARIABLE}|&&|\|\||@[({]|[\n;|(){}[\],=]|${BARE}`,
  "gy",
);

const CMDLETS = new Set(
  words(`compare-object convertfrom-csv convertfrom-json convertto-json format-hex format-list
    format-table get-childitem get-command get-content get-date get-filehash get-item
    get-itemproperty get-location get-member get-process get-unique group-object import-csv
    join-path measure-object out-host out-null out-string resolve-path select-object select-string
    sort-object split-path test-path where-object write-host write-output
    ? dir fl ft gc gci gi group measure select sls where`),
);
const METHODS =
  /^\.(contains|endswith|indexof|padleft|padright|split|startswith|substring|tolower|tostring|toupper|trim(start|end)?)$/i;
/** Not one of PowerShell's settings, nor one that bash would find in the environment. */
const OWN_VARIABLE = /^\$(?![pP][sS])([a-z]|[A-Z][a-z])\w*$/;
const NO_PROGRAM = /^([({@\d]|\$env:|['"][^/$]*[ :{][^/]*$|"\$\w+[ :][^/]*$)/;
const OPERATOR = /^([,[\]*/%]|-[a-z]+|(\.[a-z]\w*)+|(?!\.$)[\d.+-]+([kmg]b)?)$/i;
const CLOSERS = new Map(Object.entries({ "(": ")", "@(": ")", "{": "}", "@{": "}" }));

interface Input {
  /** In reverse, so that the next one is popped. */
  tokens: string[];
  reading: Reading;
  /** Whether bash would take the next token for an argument, and not for a program's name. */
  isArgument: boolean;
}

const unknown = (text: string): never =>
  refuse(`it uses PowerShell syntax that TokenX does not check, at ${shown(text) || "its end"}`);

const isBlank = (token = ""): boolean => /^[ \t]/.test(token);
const isEnd = (token: string | undefined): boolean => /^([\n;|)}]|&&|\|\||)$/.test(token ?? "");

function peek({ tokens }: Input): string | undefined {
  if (isBlank(tokens.at(-1))) tokens.pop();
  return tokens.at(-1);
}

function checkStatements(input: Input, closer: string | undefined, isTable = false): void {
  for (let token = peek(input); token !== closer; token = peek(input)) {
    if (token === undefined || token === ")" || token === "}") unknown(token ?? "");
    else if (isEnd(token)) {
      input.tokens.pop();
      input.isArgument = false;
    } else checkStatement(input, isTable);
  }
  input.tokens.pop();
}

function checkStatement(input: Input, isTable: boolean): void {
  const { tokens } = input;
  const first = tokens.pop() ?? "";
  if (/^(!|-not)$/i.test(first)) return;
  const sets = isTable ? /^[A-Z]?[a-z]*$/.test(first) : OWN_VARIABLE.test(first);
  const operator = tokens.at(isBlank(tokens.at(-1)) ? -2 : -1);
  if (sets && (operator === "=" || operator === "in")) {
    peek(input);
    tokens.pop();
    if (!isTable) input.isArgument = true;
    else if (/^'/.test(tokens.at(-1) ?? "") && isEnd(tokens.at(-2))) tokens.pop();
  } else if (/^(if|elseif|else|foreach)$/i.test(first) && /^[({]$/.test(operator ?? "")) {
    while (/^[({]$/.test(peek(input) ?? "")) checkGroup(tokens.pop() ?? "", input);
  } else if (/^([$'"({@]|\d[\d.]*$)/.test(first)) {
    const isProperty = first === "$_" && /^\.[A-Z]/.test(tokens.at(-1) ?? "");
    if (!(input.isArgument || isProperty || OWN_VARIABLE.test(first) || NO_PROGRAM.test(first))) {
      refuse(`bash would run ${shown(first)} as a program; use Write-Output`);
    }
    tokens.push(first);
    checkExpression(input);
  } else checkCommand(first, input);
}

function checkGroup(opener: string, input: Input): void {
  if (opener === "{") input.reading.loops = true;
  checkStatements(input, CLOSERS.get(opener), opener === "@{");
}

/** Values, operators, properties and indexes: no assignment, type or method that could write. */
function checkExpression(input: Input): void {
  const { tokens } = input;
  for (let afterValue = false; !isEnd(peek(input)); ) {
    const token = tokens.pop() ?? "";
    const isValue = /^['"$]/.test(token);
    if (CLOSERS.has(token)) checkGroup(token, input);
    else if (isValue ? afterValue : !OPERATOR.test(token)) unknown(token);
    afterValue = isValue;
    checkCall(token, input);
  }
}

function checkCall(token: string, { tokens }: Input): void {
  const calls = /^[({]$/.test(tokens.at(-1) ?? "") && !/^[,[]$|^[\d+*/%!-]+$|^\d+\.\.$/.test(token);
  if (calls && !METHODS.test(token.slice(token.lastIndexOf(".")))) {
    refuse(`${shown(token)}() is not a known read-only method`);
  }
}

function checkCommand(name: string, input: Input): void {
  const { tokens, reading } = input;
  const args: string[][] = [];
  if (!isBlank(tokens.at(-1)) && !isEnd(tokens.at(-1)) && tokens.at(-1) !== "{") unknown(name);
  while (!isEnd(peek(input))) {
    const parts: string[] = [];
    while (!isEnd(tokens.at(-1)) && !isBlank(tokens.at(-1))) {
      const token = tokens.pop() ?? "";
      input.isArgument = true;
      if (CLOSERS.has(token)) checkGroup(token, input);
      checkCall(token, input);
      if (token === "--%") unknown(token);
      if (!/^[2*]?>/.test(token)) parts.push(token);
    }
    if (parts.length > 0) args.push(parts);
  }
  const command = name.toLowerCase();
  if (/^(foreach-object|foreach|%)$/.test(command)) {
    // A bare word would name a method, such as Delete.
    if (args.some((parts) => parts.join("") !== "{")) refuse(`${name} may take only { } blocks`);
  } else if (/^(set|push|pop)-location$/.test(command)) reading.move([]);
  else if (!CMDLETS.has(command)) {
    // Should bash run the line after all, it drops the backslashes.
    for (const backslash of ["\\", ""]) {
      const texts = args.map((parts) => argumentOf(parts, backslash));
      reading.run(name, texts);
    }
  }
}

function argumentOf(parts: string[], backslash: string): Argument {
  const isFilled = parts.some((part) => /^[$@({,[]|^".*\$[\w?^$]/s.test(part));
  // PowerShell ends an argument at the quote that closes its start.
  if (isFilled || (parts.length > 1 && /^['"]/.test(parts[0] ?? ""))) return { text: ANY_WORDS };
  const text = parts
    .map((part) =>
      /^['"]/.test(part)
        ? part.slice(1, -1).replaceAll("''", backslash && "'")
        : part.replaceAll("\\", backslash).replace(/[*?]/g, OPERANDS),
    )
    .join("");
  if (/^-(?!-[\w-]+=).*\p{Co}/su.test(text)) return { text: ANY_WORDS };
  return { text, startsWithGlob: text.startsWith(OPERANDS) };
}
