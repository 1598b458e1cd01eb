import { type Command, parse, type Redirection, type SyntaxNode, type Word } from "unbash";
import { refuse, shown } from "./arguments.ts";
import { DISPLAY_VARIABLE } from "./programs.ts";
import type { Reading } from "./reading.ts";
import { argumentOf, assign } from "./words.ts";

/** Refuses a line that may do more than read when bash, zsh or sh runs it. */
export function checkPosix(line: string, reading: Reading): void {
  const script = parse(line);
  // A loop can use a variable above the place that sets it, so go on until nothing new is learnt.
  for (let known = -1; known < reading.facts.size; ) {
    known = reading.facts.size;
    reading.restart();
    visit(script, reading);
  }
}

function visit(node: SyntaxNode | undefined, reading: Reading): void {
  for (const child of (node && checkNode(node, reading)) ?? []) visit(child, reading);
}

/** Checks the node itself, and returns the nodes in it. Whatever is not listed is refused. */
function checkNode(node: SyntaxNode, reading: Reading): readonly (SyntaxNode | undefined)[] {
  switch (node.type) {
    case "Script":
      return node.errors?.length ? refuse("it cannot be parsed") : node.commands;
    case "CompoundList":
    case "AndOr":
    case "Pipeline":
      return node.commands;
    case "Statement":
      return node.background ? refuse("it runs in the background") : [node.command];
    case "Subshell":
    case "BraceGroup":
      return [node.body];
    case "If":
      return [node.clause, node.then, ...node.elif, node.else];
    case "Elif":
      return [node.clause, node.then];
    case "Case":
      return [node.word, ...node.items.flatMap(({ pattern, body }) => [...pattern, body])];
    case "For":
      assign(node.name.text, node.wordlist, reading);
      reading.loops = true;
      return [...(node.wordlist ?? []), node.body];
    case "While":
      reading.loops = true;
      return [node.clause, node.body];
    case "Redirected":
      return [...node.redirects.map(checkRedirect), node.command];
    case "Command":
      return [...node.redirects.map(checkRedirect), ...checkSimpleCommand(node, reading)];
    case "TestCommand":
    case "TestGroup":
      return [node.expression];
    case "TestLogical":
      return node.operands;
    case "TestNot":
      return [node.operand];
    case "TestUnary":
      return /^-[vR]$/.test(node.operator) ? refuse(ARITHMETIC) : [node.operand];
    case "TestBinary":
      return /^-(eq|ne|[lg][te])$/.test(node.operator)
        ? refuse(`[[ ${node.operator} ]] can run a command hidden in a value; use [ ]`)
        : [node.left, node.right];
    case "Word":
    case "DoubleQuoted":
    case "BraceExpansion":
    case "Glob":
      return node.parts ?? [];
    case "CommandExpansion":
    case "ProcessSubstitution":
      return [node.script ?? refuse("it cannot be parsed")];
    case "ParameterExpansion":
      return /^\$\{#?\w+((:?[-+]|##?|%%?|\/\/?)[\w\s.,/*?:-]*)?\}$/.test(node.text)
        ? []
        : refuse(`${shown(node.text)} is not a known read-only expansion`);
    case "ArithmeticExpansion":
      return /^\$[\d\s()*/%+-]+$/.test(node.text) ? [] : refuse(ARITHMETIC);
    case "ArithmeticFor":
    case "ArithmeticCommand":
      return refuse(ARITHMETIC);
    case "AnsiCQuoted":
      return /^\$'(\\[nrt0]|[^\\'])*'$/.test(node.text) ? [] : refuse("it has an unusual escape");
    case "Literal":
    case "SingleQuoted":
    case "SimpleExpansion":
      return [];
    default:
      return refuse(`it uses shell syntax that TokenX does not check (${node.type})`);
  }
}

const ARITHMETIC = "arithmetic on a variable can run a command hidden in its value";

function checkSimpleCommand({ name, prefix, args }: Command, reading: Reading): Word[] {
  const values = prefix.flatMap((node) => {
    if (node.type !== "Assignment") return [];
    if (node.value.type !== "Word" || node.index) return refuse("it sets an array");
    if (!name) assign(node.name, node.append ? undefined : [node.value], reading, false);
    else if (!DISPLAY_VARIABLE.test(node.text) && !(node.name === "IFS" && name.text === "read")) {
      refuse(`it sets ${shown(node.name)}, which could change what ${shown(name.text)} does`);
    }
    return [node.value];
  });
  if (!name) return values;
  const words = args.map((arg) => (arg.type === "Word" ? arg : refuse("it declares a variable")));
  // PowerShell would run it as a script block.
  const block = words.find(({ text }) => /^\{(?!\}|[^\s{}]*(,|\w\.\.\w))/.test(text));
  if (block) refuse(`${shown(block.text)} needs quotes`);
  if (name.text === "read") checkRead(words, reading);
  else {
    const program = name.text === "[" ? "[" : argumentOf(name, reading).text;
    reading.run(
      program,
      words.map((word) => argumentOf(word, reading)),
    );
  }
  return [...values, name, ...words];
}

function checkRead(words: Word[], reading: Reading): void {
  const rest = words.map(({ text }) => text).join(" ");
  const names = rest.replace(/^(-r |-r?d (''|""|\$'\\0') )*/, "");
  for (const name of names.split(" ")) assign(name, undefined, reading);
}

function checkRedirect(redirect: Redirection): Word | undefined {
  if (redirect.type === "HereDoc") refuse("it has a here-document, which TokenX does not check");
  if (redirect.descriptor?.type === "FileDescriptorVariable") refuse("it sets a variable");
  const { operator, target } = redirect;
  if (operator === "<" || operator === "<<<") return target;
  const discards = target?.value === "/dev/null";
  const duplicates = operator === ">&" && /^[12-]$/.test(target?.text ?? "");
  return discards || duplicates ? undefined : refuse("it redirects output to a file");
}
