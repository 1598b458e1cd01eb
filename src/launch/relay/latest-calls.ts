import { rowsFromEnd } from "../../codex/transcript/backward.ts";

interface CallRow {
  type?: string;
  input?: string;
  arguments?: string;
}

/** Such a command may be waiting for a key. No event says so, but the model's latest calls do. */
export function mayHaveTerminal(transcript: string): boolean {
  let hasCall = false;
  for (const [{ payload }] of rowsFromEnd<CallRow>(transcript, ["response_item"])) {
    const isCall = !!payload?.type?.endsWith("_call");
    if (hasCall && !isCall) break;
    if (isCall && ASKS_FOR_TERMINAL.test(payload?.input ?? payload?.arguments ?? "")) return true;
    hasCall ||= isCall;
  }
  return !hasCall;
}

const ASKS_FOR_TERMINAL = /[{,]\s*["']?tty["']?\s*(:(?!\s*false)|[,}])/;
