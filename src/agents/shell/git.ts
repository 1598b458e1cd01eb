import {
  ANY_WORD,
  ANY_WORDS,
  type ArgumentCheck,
  OPERANDS,
  refuse,
  requireVisibleOptions,
  shown,
  without,
  words,
} from "./arguments.ts";

export const checkGit: ArgumentCheck = (args, program) => {
  const [first = "", value = "", ...others] = args;
  const rest = args.slice(1);
  if (/^(--no-pager|-P|--no-optional-locks|--literal-pathspecs)$/.test(first)) {
    return checkGit(rest, program);
  }
  const isOneWord = !value.includes(OPERANDS) && value !== ANY_WORDS;
  if ((first === "-C" && isOneWord) || (first === "-c" && DISPLAY_SETTING.test(value))) {
    return checkGit(others, program);
  }
  const name = `git ${shown(first)}`;
  if (READS.has(first) || LISTS.test(`${first} ${value}`)) {
    return without(first === "grep" ? "O" : "", WRITING_OPTIONS)(rest, name);
  }
  const onlyLists = LISTINGS.get(first);
  if (!onlyLists) refuse(`${name} is not a known read-only command`);
  requireVisibleOptions(rest, name);
  if (!onlyLists(rest)) refuse(`${name} with these arguments is not known only to read`);
};

export const checkGh: ArgumentCheck = (args) => {
  const name = `gh ${shown(args.slice(0, 2).join(" "))}`;
  if (args[0] === "api") {
    const explicitGet = (arg: string, index: number): boolean =>
      /^(-X|--method)$/.test(arg) && args[index + 1] === "GET";
    const others = args.filter((arg, index) => !explicitGet(arg, index));
    without("XfF", "method field raw-field input cache")(others, "gh api");
  } else if (GH_READS.test(args.slice(0, 2).join(" "))) without("w", "web")(args, name);
  else refuse(`${name} is not a known read-only command`);
};

const GH_READS =
  /^((pr|issue|run|release|repo|workflow|label|gist) (view|list|diff|status|checks)|search \w+|--version)$/;

const READS = new Set(
  words(`--version annotate blame cat-file check-attr check-ignore cherry count-objects describe diff
    diff-files diff-index diff-tree for-each-ref grep log ls-files ls-tree merge-base name-rev
    range-diff rev-list rev-parse shortlog show show-branch show-ref status version whatchanged`),
);
const LISTS = /^(stash (list|show)|worktree list|submodule status|reflog show|notes (list|show))$/;
const WRITING_OPTIONS = "output ext-diff open-files-in-pager help";
const DISPLAY_SETTING = /^(color\.\w+=\w+|core\.quotepath=\w+|core\.pager=cat)$/i;

const isOption = (arg: string): boolean => arg.startsWith("-") || arg === ANY_WORD;

const REF_FILTER = /^(-l|--list|--(no-)?(contains|merged)|--points-at)(=|$)/;
const REF_DISPLAY =
  /^(-[arv]+|-n\d*|--(all|remotes|verbose|show-current|no-color|(sort|format)=.*))$/;

/** Without a filter, a name makes a branch or a tag. */
function listsRefs(args: string[]): boolean {
  const rest = args.join("\n").replace(/^(--sort|--format)\n/gm, "$1=");
  const others = rest.split("\n").filter((arg) => arg && !REF_DISPLAY.test(arg));
  const filters = (arg: string): boolean => REF_FILTER.test(arg);
  return (
    !args.some((arg) => arg.includes("\n")) &&
    (others.length === 0 || (others.some(filters) && others.filter(isOption).every(filters)))
  );
}

const CONFIG_DISPLAY =
  /^(--(global|local|system|show-origin|show-scope|name-only|bool|int|all)|-z)$/;

function readsConfig(args: string[]): boolean {
  const [first = "", ...rest] = args.filter((arg) => !CONFIG_DISPLAY.test(arg));
  if (/^(-l|--list|--get(-all|-regexp)?|get|list)$/.test(first)) return !rest.some(isOption);
  return rest.length === 0 && /^\w+\.[\w./-]+$/.test(first);
}

const matching =
  (pattern: RegExp) =>
  (args: string[]): boolean =>
    pattern.test(args.join(" "));

/** Commands that list or change, depending on their arguments. */
const LISTINGS = new Map<string, (args: string[]) => boolean>([
  ["branch", listsRefs],
  ["config", readsConfig],
  ["reflog", matching(/^((-n ?\d+|-\d+|--date=\w+|--all|--oneline|HEAD)( |$))*$/)],
  ["remote", matching(/^(-v|--verbose|(get-url|show)( --all| --push| -n)? [\w-]+)?$/)],
  ["symbolic-ref", matching(/^((--short|-q|--quiet) )*[\w/]+( --short)?$/)],
  ["tag", listsRefs],
]);
