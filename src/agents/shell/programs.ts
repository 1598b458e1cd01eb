type Accepts = (args: string[]) => boolean;

const words = (text: string): string[] => text.split(/\s+/);

/** Programs that no argument can make write a file or start another program. */
export const ANY_ARGUMENTS = new Set(
  words(`basename cat cd cmp column comm cut df diff dirname du echo egrep false fgrep fold grep head
    id jq ls md5sum nl od paste pwd readlink realpath rev seq sha1sum sha256sum shasum stat tac tail
    tr true uname wc which whoami`),
);

/** Here a glob could expand into a script or an output file. */
export const NO_GLOBS = new Set(["uniq", "sed", "awk", "printf", "test"]);

/** Refuses short options by letter, and long ones by any abbreviation. */
const without =
  (letters: string, longOptions: string): Accepts =>
  (args) =>
    !args.some((arg) => {
      if (/^-[^-]/.test(arg)) return [...letters].some((letter) => arg.includes(letter));
      const name = /^--([^=]+)/.exec(arg)?.[1];
      return name !== undefined && words(longOptions).some((option) => option.startsWith(name));
    });

const SED_PATTERN = String.raw`(?:\\[^\n]|\[[^\][/\\\n]+\]|[^/\\\n[])*`;
const SED_ADDRESS = String.raw`(?:\d+|\$|/${SED_PATTERN}/)`;
const SED_COMMAND = String.raw`(?:${SED_ADDRESS}(?:,\+?${SED_ADDRESS})?!?)?(?:[pdq=]|s/${SED_PATTERN}/${SED_PATTERN}/[gip\d]*)`;
const SED_SCRIPT = new RegExp(`^${SED_COMMAND}(?:; ?${SED_COMMAND})*;?$`);

function sed(args: string[]): boolean {
  const operands = args.filter((arg) => !/^-[nEr]+$/.test(arg));
  const scripts = args.includes("-e")
    ? args.filter((_, index) => args[index - 1] === "-e")
    : operands.slice(0, 1);
  const firstIsScript = operands[0] === "-e" || SED_SCRIPT.test(operands[0] ?? "");
  return (
    firstIsScript &&
    operands.every((arg) => arg === "-e" || !arg.startsWith("-")) &&
    scripts.every((script) => SED_SCRIPT.test(script))
  );
}

const awk: Accepts = (args) =>
  args.every(
    (arg) => !/^-[^Fv]|system|[@\n]|>(?!=)/.test(arg) && !arg.replaceAll("||", "").includes("|"),
  );

const GIT_READS = new Set(
  words(`blame cat-file check-ignore describe diff diff-tree grep log ls-files ls-tree merge-base
    name-rev rev-list rev-parse shortlog show show-ref status`),
);
const GIT_LISTINGS =
  /^(branch( (-a|-r|-v|-vv|--all|--list|--show-current))*|tag( -l| --list)?|remote( -v)?|(stash|worktree) list)$/;
const gitOptions = without("", "output ext-diff open-files-in-pager help");

function git(args: string[]): boolean {
  const [first = "", ...rest] = args;
  if (first === "--no-pager") return git(rest);
  if (first === "-C") return !rest[0]?.match(/[*?[]/) && git(rest.slice(1));
  if (first === "grep" && !without("O", "")(rest)) return false;
  return GIT_READS.has(first) ? gitOptions(rest) : GIT_LISTINGS.test(args.join(" "));
}

/** Programs that only read, unless an argument says otherwise. */
export const CHECKED_ARGUMENTS = new Map<string, Accepts>([
  ["awk", awk],
  ["file", without("C", "compile")],
  ["find", (args) => !args.some((arg) => /^-(exec|ok|delete|fprint|fls)/.test(arg))],
  ["git", git],
  ["printf", ([format = ""]) => !/^-|%[^s]/.test(format)],
  ["rg", (args) => !args.some((arg) => /^--(pre|hostname-bin)(=|$)/.test(arg))],
  ["sed", sed],
  ["sort", without("oT", "output compress-program temporary-directory")],
  ["test", (args) => args.length === 2 && /^-[defrsxL]$/.test(args[0] ?? "")],
  ["tree", without("oR", "output")],
  ["uniq", (args) => args.slice(0, -1).every((arg) => /^-[cdiu]+$/.test(arg))],
]);
