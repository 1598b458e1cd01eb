import { type Command, parse, type Redirection, type SyntaxNode } from "unbash";

/** One program that a line runs, with its wrappers taken off. */
export interface RunCommand {
  /** The program's bare name, then its arguments. */
  words: string[];
  /** The files that its output is sent to. */
  outputs: string[];
  /** Its here-documents. */
  input: string;
  /** If it fails, so does the line. */
  setsExitCode: boolean;
  inBackground: boolean;
}

/** The programs of a line, in order. This is a reading of honest commands, and no guard. */
export function commandsIn(line: string, place = WHOLE_LINE): RunCommand[] {
  if (line.length > MAX_LINE_CHARS) return [];
  try {
    return visit(parse(line), { ...place, pipeFails: line.includes("pipefail") });
  } catch {
    return [];
  }
}

interface Place extends Pick<RunCommand, "setsExitCode" | "inBackground"> {
  pipeFails?: boolean;
}

const WHOLE_LINE: Place = { setsExitCode: true, inBackground: false };
const MAX_LINE_CHARS = 100_000;

function visit(node: SyntaxNode | undefined, place: Place): RunCommand[] {
  const hidden = { ...place, setsExitCode: false };
  const each = (nodes: readonly SyntaxNode[], counts: (index: number) => boolean): RunCommand[] =>
    nodes.flatMap((child, index) =>
      visit(child, index === nodes.length - 1 || counts(index) ? place : hidden),
    );
  switch (node?.type) {
    case "Script":
    case "CompoundList":
      return each(node.commands, () => false);
    case "AndOr":
      return each(node.commands, (index) => !node.operators.includes("||", index));
    case "Pipeline":
      return each(node.commands, () => !!place.pipeFails);
    case "Statement":
      return visit(node.command, node.background ? { ...hidden, inBackground: true } : place);
    case "Redirected":
      return visit(node.command, place);
    case "Subshell":
    case "BraceGroup":
      return visit(node.body, place);
    case "For":
    case "While":
      return visit(node.body, hidden);
    case "If":
      return [node.clause, node.then, node.else].flatMap((part) => visit(part, hidden));
    case "Command":
      return simpleCommand(node, place);
    default:
      return [];
  }
}

function simpleCommand({ name, args, redirects }: Command, place: Place): RunCommand[] {
  const typed = [name, ...args].flatMap((word) => (word?.type === "Word" ? word.value : []));
  const words = unwrap(typed);
  if (SHELL.test(words[0] ?? "")) {
    const flag = words.findIndex((word) => /^(-[a-z]*c|-command|\/c)$/i.test(word));
    if (flag > 0) return commandsIn(words.slice(flag + 1).join(" "), place);
    words.splice(0, Infinity, ...unwrap(withoutOptions(words.slice(1), "sh")));
  }
  const input = redirects.map((one) => (one.type === "HereDoc" ? one.body.text : "")).join("");
  const { setsExitCode, inBackground } = place;
  return [{ words, outputs: redirects.flatMap(outputOf), input, setsExitCode, inBackground }];
}

const outputOf = (redirect: Redirection): string[] =>
  redirect.type !== "HereDoc" && /^&?>[>|]?$/.test(redirect.operator) && redirect.target
    ? [redirect.target.value]
    : [];

const SHELL = /^((ba|z|da|k)?sh|pwsh|powershell|cmd)$/;

/** Each runs the command that follows it. */
const WRAPPER =
  /^(env|time|g?timeout|nice|nohup|stdbuf|sudo|command|exec|xargs|npx|bunx|pnpx|uvx|corepack|cross-env|dotenv|xvfb-run|caffeinate|c8|nyc)$/;
const WRAPPING_SUBCOMMAND =
  /^((uv|poetry|pipenv|pdm|hatch|rye|pixi|conda|pipx|coverage|rustup) run|(bundle|npm|pnpm|yarn|mise|asdf|direnv|composer) exec|(pnpm|yarn) dlx|bun x|(python[\d.]*|py) -m)$/;

/** Options whose value is the next word. */
const VALUED: Record<string, RegExp> = {
  "": /^(-[Cfpjkw]|--(prefix|cwd|dir|directory|filter|workspace|project|package|with|python|extra|group|manifest-path|file))$/,
  env: /^-[uC]$/,
  sudo: /^-[ug]$/,
  timeout: /^-[sk]$/,
  nice: /^-n$/,
  xargs: /^-[nIP]$/,
  conda: /^-[np]$/,
  pnpm: /^(-[CF]|--(filter|dir))$/,
  sh: /^-o$/,
  time: /^-[fo]$/,
};

/** The words from the first operand on. */
export function withoutOptions(words: string[], program: string): string[] {
  const valued = VALUED[Object.hasOwn(VALUED, program) ? program : ""];
  let index = 0;
  while (/^([-+]|\w+=|\d[\d.]*[smh]?$)/.test(words[index] ?? "")) {
    index += valued?.test(words[index] ?? "") ? 2 : 1;
  }
  return words.slice(index);
}

function unwrap([path = "", ...args]: string[]): string[] {
  const program = path.replace(/^.*[/\\]|\.(exe|cmd|bat)$|@[\w.^~-]+$/g, "");
  if (program === "command" && /^-[vV]$/.test(args[0] ?? "")) return [program, ...args];
  if (WRAPPER.test(program)) return unwrap(withoutOptions(args, program));
  const [subcommand, ...rest] = args[0] === "-m" ? args : withoutOptions(args, program);
  const wraps = WRAPPING_SUBCOMMAND.test(`${program} ${subcommand}`);
  return wraps ? unwrap(withoutOptions(rest, program)) : [program, ...args];
}
