import { errorMessage, TokenXError } from "../domain/errors.ts";
import { isTable } from "./merge.ts";

export function parseJson(what: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = text.includes("\0") ? "it is not UTF-8 text" : errorMessage(error);
    throw new TokenXError("invalid_json", `${what} is not valid JSON: ${cause}`);
  }
}

export const valueAt = (tree: unknown, path: string[]): unknown =>
  path.reduce(
    (node, key) => (isTable(node) && Object.hasOwn(node, key) ? node[key] : undefined),
    tree,
  );
