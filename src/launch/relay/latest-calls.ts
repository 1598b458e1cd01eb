import { lastRow, rowsFromEnd } from "../../codex/transcript/backward.ts";
import { SENDS_KEYS } from "../../codex/transcript/polls.ts";

// What no event tells of a command, the model's latest calls in the transcript do.

interface CallRow {
  type?: string;
  name?: string;
  input?: string;
  arguments?: string;
}

/** Such a command may be waiting for a key. */
export function mayHaveTerminal(transcript: string): boolean {
  let hasCall = false;
  for (const [{ payload }] of rowsFromEnd<CallRow>(transcript, ["response_item"])) {
    if (hasCall && !isCall(payload)) break;
    if (isCall(payload) && ASKS_FOR_TERMINAL.test(textOf(payload))) return true;
    hasCall ||= isCall(payload);
  }
  return !hasCall;
}

/** The numbers in a poll that has yet to return. One of them is its command's process id. */
export function numbersInOpenPoll(transcript: string | undefined): string[] {
  const row = lastRow<CallRow>(transcript, ["response_item"]);
  const text = isCall(row) ? textOf(row) : "";
  return (POLLS.test(text) && !SENDS_KEYS.test(text) && text.match(/\d+/g)) || [];
}

const isCall = (row?: CallRow | null): boolean => !!row?.type?.endsWith("_call");
const textOf = (row?: CallRow | null): string => `${row?.name} ${row?.input ?? row?.arguments}`;

const ASKS_FOR_TERMINAL = /[{,]\s*["']?tty["']?\s*(:(?!\s*false)|[,}])/;
const POLLS = /\bwrite_stdin\b/;
