import { setPairThroughDaemon } from "../codex/app-server/daemon.ts";
import { formatPair, type Pair, samePair } from "../domain/pairs.ts";
import type { DecidedTurn } from "../turn/decide.ts";
import { describePair } from "../turn/notice.ts";

interface Thread {
  sessionId: string;
  current: () => Pair;
}

/** A hook cannot change its own turn's model, so this says what to switch to and claims nothing. */
export async function pairAdvice(
  thread: Thread,
  model: string,
  { decision, previous }: DecidedTurn,
): Promise<string | undefined> {
  const { pair, method, reasons } = decision;
  if (reasons.includes("pin_set")) return pinAdvice(thread, pair);
  const asked = method === "control" || method === "pin";
  if (!asked && previous && samePair(previous.pair, pair)) return undefined;
  if (model === pair.model && samePair(thread.current(), pair)) return undefined;
  if (method === "pin") return pinAdvice(thread, pair);
  return `this task suits ${describePair(decision)}. Switch with /model, or let \`tokenx codex\` do it.`;
}

export async function pinAdvice({ sessionId, current }: Thread, pin: Pair): Promise<string> {
  const pinned = `pinned to ${formatPair(pin)}.`;
  if (samePair(current(), pin)) return pinned;
  const applied = await setPairThroughDaemon(sessionId, pin);
  return `${pinned} ${applied ? "It applies from the next turn." : "Switch to it with /model."}`;
}
