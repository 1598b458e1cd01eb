import { setPairThroughDaemon } from "../codex/app-server/daemon.ts";
import type { Decision } from "../domain/decision.ts";
import { formatPair, type Pair, samePair } from "../domain/pairs.ts";
import type { Facts } from "../router/facts.ts";
import { describePair } from "../turn/notice.ts";

/** A hook cannot change its own turn's model, so this says what to switch to and claims nothing. */
export async function pairAdvice(
  sessionId: string,
  decision: Decision,
  facts: Facts,
): Promise<string | undefined> {
  const { pair, method, reasons } = decision;
  const [previous] = facts.recent;
  if (reasons.includes("pin_set")) return pinAdvice(sessionId, pair, facts);
  const asked = method === "control" || method === "pin";
  if (!asked && previous && samePair(previous.pair, pair)) return undefined;
  if (method === "setting" || isOn(pair, facts)) return undefined;
  if (method === "pin") return pinAdvice(sessionId, pair, facts);
  return `this task suits ${describePair(decision)}. Switch with /model, or let \`tokenx codex\` do it.`;
}

export async function pinAdvice(sessionId: string, pin: Pair, facts: Facts): Promise<string> {
  const pinned = `pinned to ${formatPair(pin)}.`;
  if (isOn(pin, facts)) return pinned;
  const applied = await setPairThroughDaemon(sessionId, pin);
  return `${pinned} ${applied ? "It applies from the next turn." : "Switch to it with /model."}`;
}

const isOn = (pair: Pair, { current }: Facts): boolean => !!current && samePair(current, pair);
