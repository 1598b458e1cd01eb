import {
  createScanner,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { TokenXError } from "../domain/errors.ts";
import { endOf } from "./json-edit.ts";

// Edits of JSON with comments. Each touches only its own bytes, so that taking out what was put in
// restores the text exactly. An entry goes first, where it needs no say in a trailing comma.

/** The outermost object, or nothing in a file that has only comments. */
export function parseSettings(what: string, text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(blankBom(text), errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  });
  const [first] = errors;
  if (!first && (!tree || tree.type === "object")) return tree;
  const line = text.slice(0, first?.offset ?? tree?.offset).split(LINE_END).length;
  const words =
    first &&
    printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
  const message = `${what} is not valid settings: ${words ?? "object expected"} on line ${line}. Correct it, then try again.`;
  throw new TokenXError("invalid_json", message);
}

/** The value of a key. Of several with one name, the last counts. */
export const settingIn = (object: Node | undefined, key: string): Node | undefined =>
  object?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];

/** Puts an entry, given as JSON text, first in an object or an array. */
export function withFirstEntry(text: string, parent: Node, entry: string): string {
  const [first] = parent.children ?? [];
  const start = parent.offset + 1;
  const item = first ? `${entry},` : entry;
  const [, comment = "", lineEnd] = /^([ \t]*(?:\/\/.*)?)(\r\n?|\n)/.exec(text.slice(start)) ?? [];
  if (!lineEnd) return spliced(text, start, start, item);
  const indent = first && /[\r\n]([ \t]*)$/.exec(text.slice(0, first.offset))?.[1];
  const at = start + comment.length;
  return spliced(text, at, at, `${lineEnd}${indent ?? "    "}${item}`);
}

/** Takes out an array's item, or a value with its key. No comment goes with it. */
export function withoutEntry(text: string, value: Node): string {
  const node = value.parent?.type === "property" ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const before = siblings[siblings.indexOf(node) - 1];
  const own = commaAfter(text, node);
  const rest = own === undefined ? text : spliced(text, own, own + 1);
  const isAlone = /^[ \t]*[\r\n]/.test(rest.slice(endOf(node)));
  const lead = isAlone ? /(\r\n?|\n)[ \t]*$/.exec(rest.slice(0, node.offset))?.index : undefined;
  const without = spliced(rest, lead ?? node.offset, endOf(node));
  const spare = own === undefined && before ? commaAfter(text, before) : undefined;
  return spare === undefined ? without : spliced(without, spare, spare + 1);
}

export const textOf = (text: string, node: Node): string => text.slice(node.offset, endOf(node));

export const withValueText = (text: string, node: Node, json: string): string =>
  spliced(text, node.offset, endOf(node), json);

const LINE_END = /\r\n?|\n/;

const blankBom = (text: string): string => text.replace(/^\uFEFF/, " ");

const spliced = (text: string, from: number, to: number, added = ""): string =>
  text.slice(0, from) + added + text.slice(to);

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
