import {
  ANY_WORD,
  ANY_WORDS,
  type ArgumentCheck,
  isExact,
  mayBeOption,
  OPERAND,
  OPERANDS,
  refuse,
  shown,
  without,
  words,
} from "./arguments.ts";
import { checkGh, checkGit } from "./git.ts";
import { checkAwk, checkSed } from "./scripts.ts";

/** Refuses a command that may do more than read. `added` is `dispatch.readOnlyPrograms`. */
export function checkCommand(command: string[], added: readonly string[]): void {
  const [path = "", ...args] = command;
  const program = path.replace(/^(\/usr(\/local)?|\/opt\/homebrew)?\/bin\/|\.exe$/g, "");
  const isAdded = ([name, ...start]: string[]): boolean =>
    (name === path || name === program) && start.every((word, index) => word === args[index]);
  if (!isExact(path)) refuse("the program's name is filled in, so it cannot be checked");
  if (ANY_ARGUMENTS.has(program) || added.map(words).some(isAdded)) return;
  if (program === "command" && /^-[vV]$/.test(args[0] ?? "")) return;
  if (TOOLCHAINS.has(program) && args.join(" ") === "--version") return;
  const started = WRAPPERS.get(program);
  if (started) {
    for (const inner of started(args)) checkCommand(inner, added);
    return;
  }
  const check = CHECKS.get(program);
  if (!check) refuse(`${shown(program)} is not a known read-only program`);
  check(args, program);
}

/** Programs that no argument can make write a file or start another program. */
const ANY_ARGUMENTS = new Set(
  words(`: arch b2sum basename break cat cd cksum cmp column comm continue cut df diff dirname du
    echo egrep exit expand expr false fgrep fmt fold getconf grep groups head hexdump id join jq ls
    md5 md5sum nl nproc od paste pgrep printenv ps pwd readlink realpath rev seq sha1sum sha256sum
    sha512sum shasum sleep stat strings sw_vers tac tail tr true type uname unexpand uptime wc
    whereis which whoami zcat zipinfo`),
);

const TOOLCHAINS = new Set(
  words("bash bun cargo clang deno gcc java make node npm php python python3 ruby rustc tsc uv"),
);

/** Allows only arguments that, joined by spaces, have this form. */
const only =
  (form: RegExp, what: string): ArgumentCheck =>
  (args, program) => {
    if (!form.test(args.join(" "))) refuse(`${program} is known only to read ${what}`);
  };

/** A second operand is an output file. */
const oneOperand =
  (option: RegExp, takesValue: RegExp): ArgumentCheck =>
  (args, program) => {
    let index = 0;
    while (option.test(args[index] ?? "")) index += takesValue.test(args[index] ?? "") ? 2 : 1;
    if (args.length > index + 1 || args.some((arg) => !isExact(arg.replaceAll(OPERAND, "")))) {
      refuse(`${program} could take one of these arguments for its output file; pipe into it`);
    }
  };

// `-v` evaluates a subscript, and so the commands in it.
const checkTest: ArgumentCheck = (args, program) => {
  for (const [index, arg] of args.entries()) {
    const isOperand = /^(!?=|==|-(eq|ne|[lg][te]|[no]t))?$|^]$/.test(args[index + 1] ?? "");
    if (arg === "-v" || arg === "-R") refuse(`${program} ${arg} can run a command in a subscript`);
    if (arg === ANY_WORDS || (arg === ANY_WORD && !isOperand)) {
      refuse(`a filled-in argument of ${program} could be an operator; quote it`);
    }
  }
};

// zsh evaluates the argument of a numeric format, and `%n` sets a variable.
const checkPrintf: ArgumentCheck = (args) => {
  const [format = "", ...values] = args[0] === "--" ? args.slice(1) : args;
  const others = format.replace(/%%|%-?\d*(\.\d+)?[sbq]/g, "");
  const onlyNumbers = values.every((value) => /^[\d.]+$/.test(value)) && !/%[^a-z]*n/.test(others);
  if (/^-[^-]/.test(args[0] ?? "") || !isExact(format) || (others.includes("%") && !onlyNumbers)) {
    refuse("printf can set variables unless its format is fixed and uses only %s");
  }
};

const checkDate: ArgumentCheck = (args, program) => {
  without("", "set")(args, program);
  const rest = args.filter((_, index) => !/^(-d|-r|--date)$/.test(args[index - 1] ?? ""));
  if (!rest.every((arg) => /^(\+|--|-[uR]$|-[Iv]|-[dr]$)/.test(arg))) {
    refuse("date may set the clock with these arguments");
  }
};

const CHECKS = new Map<string, ArgumentCheck>([
  ["[", checkTest],
  ["awk", checkAwk],
  ["base64", without("o", "output")],
  ["date", checkDate],
  ["fd", without("xX", "exec-batch")],
  ["file", without("C", "compile")],
  ["gawk", checkAwk],
  ["gh", checkGh],
  ["git", checkGit],
  ["hostname", only(/^(-[fsI])?$/, "with no operand")],
  ["printf", checkPrintf],
  ["rg", without("", "pre hostname-bin")],
  ["sed", checkSed],
  ["set", only(/^([-+][eux]*(o pipefail)?( |$))*$/, "with -e, -u, -x and -o pipefail")],
  ["sort", without("oT", "output compress-program temporary-directory")],
  ["tar", only(/^-?t[vzjJ]*f [\w./][\w./-]*$/, "as tar -tf FILE")],
  ["test", checkTest],
  ["tree", without("oR", "output")],
  ["uniq", oneOperand(/^-[cdiuDfsw]+\d*$|^--(count|repeated|unique)$/, /^-[a-zD]*[fsw]$/)],
  ["unzip", only(/^-[lp]( [\w./][\w./-]*)+$/, "with -l or -p")],
  ["xxd", oneOperand(/^-([abpu]|[cgls]\d*)$/, /^-[cgls]$/)],
]);

/** The commands that a program starts, given its arguments. */
type Started = (args: string[]) => string[][];

/** Variables that change only how a program prints. */
export const DISPLAY_VARIABLE =
  /^((LC_[A-Z]+|LANG|TZ|NO_COLOR|COLUMNS|GIT_OPTIONAL_LOCKS)=[\w./+-]*|(GIT_|GH_)?PAGER=(cat)?)$/;

const after =
  (own: RegExp): Started =>
  (args) => {
    const start = args.findIndex((arg) => !own.test(arg));
    return start < 0 ? [] : [args.slice(start)];
  };

const startedByFind: Started = (args) => {
  if (args.some(mayBeOption)) refuse("a filled-in argument could be an action of find");
  const commands: string[][] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (/^-(ok|delete|fprint|fls|files0)/.test(arg)) {
      refuse(`find ${shown(arg)} is not a known read-only action`);
    }
    if (!arg.startsWith("-exec")) continue;
    const rest = args.slice(index + 1);
    const end = rest.findIndex(
      (word, at) => word === ";" || (word === "+" && rest[at - 1] === "{}"),
    );
    if (end < 0) refuse("find -exec lacks its closing ; or +");
    // BSD's -execdir passes bare names.
    const found = arg !== "-exec" ? ANY_WORDS : rest[end] === "+" ? OPERANDS : OPERAND;
    const command = rest.slice(0, end);
    if (!command.every(isExact)) refuse("find -exec has a filled-in argument, which could end it");
    commands.push(command.map((word) => filling(word, "{}", found)));
    // The words are still read as find's own, in case "-exec" was only a pattern.
  }
  return commands;
};

/** The word once `mark` stands in for each blank in it. */
function filling(word: string, blank: string, mark: string): string {
  if (!word.includes(blank)) return word;
  if (word === blank) return mark;
  return /^[\w./]/.test(word) && !word.startsWith(blank) ? OPERAND : ANY_WORD;
}

const startedByXargs: Started = (args) => {
  let blank: string | undefined;
  let index = 0;
  for (; args[index]?.startsWith("-"); index++) {
    const option = args[index] ?? "";
    if (/^(-[0rtx]+|--null|--no-run-if-empty)$/.test(option)) continue;
    const [, letter, attached] = /^-[0rt]*([ILPadns])(.*)$/s.exec(option) ?? [];
    const value = attached || args[++index] || "";
    if (!letter || !isExact(value))
      refuse(`xargs ${shown(option)} is not a known read-only option`);
    if (letter === "I") blank = value;
  }
  const command = args.slice(index);
  if (command.length === 0) return [];
  const filled = command.map((word) => (blank ? filling(word, blank, ANY_WORD) : word));
  // -L and -n can cancel -I.
  const appends = !blank || args.slice(0, index).some((arg) => /^-[0rt]*[Ln]/.test(arg));
  return appends ? [filled, [...command, ANY_WORDS]] : [filled];
};

// rtk shortens a program's output. Its `read` and `grep` stand for cat and rg, and its `test` runs anything.
const startedByRtk: Started = ([name = "", ...args]) => {
  if (name === "proxy") return [args];
  if (name === "test" || name === "env") refuse(`rtk ${name} is not a known read-only command`);
  return [[name === "read" ? "cat" : name === "grep" ? "rg" : name, ...args]];
};

const WRAPPERS = new Map<string, Started>([
  ["command", after(/^-p$/)],
  ["env", after(DISPLAY_VARIABLE)],
  ["find", startedByFind],
  ["nice", after(/^(-n|-?\d+)$/)],
  ["rtk", startedByRtk],
  ["timeout", after(/^[\d.]+[smh]?$/)],
  ["xargs", startedByXargs],
]);
