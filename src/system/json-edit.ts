import { findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";

// Each edit touches only its own bytes, so removing what was appended restores the text exactly.

/** Adds an item to the array at the path or, given a key, a property to the object there. */
export function appendJson(text: string, path: JSONPath, value: unknown, key?: string): string {
  const parent = nodeAt(text, path);
  const last = parent.children?.at(-1);
  const at = last ? endOf(last) : parent.offset + 1;
  const lineStart = `${text.includes("\r\n") ? "\r\n" : "\n"}${"  ".repeat(path.length + 1)}`;
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const entry = `\n${label}${JSON.stringify(value, null, 2)}`.replaceAll("\n", lineStart);
  return text.slice(0, at) + (last ? "," : "") + entry + text.slice(at);
}

export function removeJson(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
  const node = value.parent?.type === "property" ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const [before, after] = [-1, 1].map((step) => siblings[siblings.indexOf(node) + step]);
  if (before) return text.slice(0, endOf(before)) + text.slice(endOf(node));
  if (after) return text.slice(0, node.offset) + text.slice(after.offset);
  return text.slice(0, (node.parent?.offset ?? 0) + 1) + text.slice(endOf(node));
}

export const endOf = ({ offset, length }: Node): number => offset + length;

function nodeAt(text: string, path: JSONPath): Node {
  const tree = parseTree(text);
  const node = tree && findNodeAtLocation(tree, path);
  if (!node) throw new Error(`The JSON text has no ${path.join(".")}.`);
  return node;
}
