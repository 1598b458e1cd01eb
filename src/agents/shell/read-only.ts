import { type Command, parse, type Redirection, type SyntaxNode, type Word } from "unbash";
import { ANY_ARGUMENTS, CHECKED_ARGUMENTS, NO_GLOBS } from "./programs.ts";

const MAX_COMMAND_CHARS = 20_000;

/** Why the line is not provably read-only, if it is not. Whatever is not listed is refused. */
export function shellFault(line: string): string | undefined {
  if (line.length > MAX_COMMAND_CHARS) return `it is over ${MAX_COMMAND_CHARS} characters`;
  // Shells and parsers disagree on these, and no honest read needs them.
  if (/[^\P{Cc}\t\n]|\\\n(?![ \t])/u.test(line))
    return "it has a control character or a split word";
  try {
    return nodeFault(parse(line));
  } catch {
    return "it cannot be parsed";
  }
}

function nodeFault(node: SyntaxNode | undefined): string | undefined {
  switch (node?.type) {
    case "Script":
      return node.errors?.length ? "it cannot be parsed" : firstFault(node.commands, nodeFault);
    case "CompoundList":
    case "AndOr":
    case "Pipeline":
      return firstFault<SyntaxNode>(node.commands, nodeFault);
    case "Statement":
      return node.background ? "it runs in the background" : nodeFault(node.command);
    case "Subshell":
    case "BraceGroup":
      return nodeFault(node.body);
    case "Redirected":
      return firstFault(node.redirects, redirectFault) ?? nodeFault(node.command);
    case "Command":
      return firstFault(node.redirects, redirectFault) ?? commandFault(node);
    case "Word":
    case "DoubleQuoted":
    case "BraceExpansion":
    case "Glob":
      return firstFault<SyntaxNode>(node.parts ?? [], nodeFault);
    case "CommandExpansion":
      return nodeFault(node.script);
    case "Literal":
    case "SingleQuoted":
    case "SimpleExpansion":
      return undefined;
    default:
      return "it uses shell syntax beyond plain commands and pipes";
  }
}

function commandFault({ name, prefix, args }: Command): string | undefined {
  if (!name || prefix.some(({ type }) => type === "Assignment")) return "it sets a variable";
  const program = isFixed(name) ? name.value.replace(/^(\/usr)?\/bin\//, "") : name.text;
  if (ANY_ARGUMENTS.has(program)) return firstFault<SyntaxNode>(args, nodeFault);
  const accepts = CHECKED_ARGUMENTS.get(program);
  if (!accepts) return `${program.slice(0, 40)} is not a known read-only program`;
  const values: string[] = [];
  for (const word of args) {
    if (word.type !== "Word" || !(isFixed(word) || (isPathGlob(word) && !NO_GLOBS.has(program)))) {
      return `${program} needs plain arguments; quote patterns`;
    }
    values.push(word.value);
  }
  return accepts(values) ? undefined : `these arguments let ${program} write or run programs`;
}

function redirectFault(redirect: Redirection): string | undefined {
  if (redirect.type === "HereDoc") return "it has a here-document";
  if (redirect.descriptor?.type === "FileDescriptorVariable") return "it sets a variable";
  const { operator, target } = redirect;
  if (operator === "<" || operator === "<<<") return nodeFault(target);
  const discards = target?.text === "/dev/null";
  const duplicates = operator === ">&" && /^[12]$/.test(target?.text ?? "");
  return discards || duplicates ? undefined : "it redirects output to a file";
}

/** A word that the shell passes on as it stands, less its quotes. */
const isFixed = (word: Word): boolean => (word.parts ?? []).every(isFixedPart);

const isFixedPart = (part: SyntaxNode): boolean =>
  part.type === "Literal" ||
  part.type === "SingleQuoted" ||
  (part.type === "DoubleQuoted" && part.parts.every(isFixedPart));

/** A glob such as `src/*.ts`, whose fixed start keeps a match from being read as an option. */
const isPathGlob = (word: Word): boolean =>
  /^[\w./]/.test(word.text) &&
  (word.parts ?? []).every((part) => isFixedPart(part) || (part.type === "Glob" && !part.parts));

function firstFault<T>(
  items: readonly T[],
  faultOf: (item: T) => string | undefined,
): string | undefined {
  for (const item of items) {
    const fault = faultOf(item);
    if (fault) return fault;
  }
  return undefined;
}
