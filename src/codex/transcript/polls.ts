import type { LineView } from "../../system/lines.ts";
import { parseRow } from "./rows.ts";

/** The tool calls of a model's reply: a `poll` only asks whether a running command has ended. */
export type Calls = "poll" | "work";

/** What the reply's calls come to with this one. */
export function callsAfter(calls: Calls | undefined, { bytes, start, end }: LineView): Calls {
  if (calls === "work") return calls;
  const text = end - start < MAX_POLL_BYTES ? bytes.toString("latin1", start, end) : "";
  return /write_stdin|"wait"/.test(text) && isPoll(parseRow<Call>(text)?.payload ?? {})
    ? "poll"
    : "work";
}

export const SENDS_KEYS = /[{,]\s*["']?chars["']?\s*(:(?!\s*(""|''|``))|[,}])/;

interface Call {
  name?: string;
  input?: string;
  arguments?: string;
}

const MAX_POLL_BYTES = 2000;

function isPoll({ name, input, arguments: args }: Call): boolean {
  const text = String(input ?? args);
  // `wait` polls a cell of code that has yet to return.
  if (name === "wait") return text.includes("cell_id") && !/"terminate":\s*true/.test(text);
  const tools = name === "exec" ? (text.match(/(?<=\btools\.)\w+/g) ?? [name]) : [name];
  return tools.every((tool) => tool === "write_stdin") && !SENDS_KEYS.test(text);
}
