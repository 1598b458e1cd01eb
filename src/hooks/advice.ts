import { setPairThroughDaemon } from "../codex/app-server/daemon.ts";
import { readThreadMeta } from "../codex/transcript/meta.ts";
import type { Decision } from "../domain/decision.ts";
import { formatPair, type Pair, samePair } from "../domain/pairs.ts";
import type { Draft } from "../router/decide.ts";
import type { Facts } from "../router/facts.ts";
import { FOR_USER, tellOnce } from "../store/told.ts";
import type { Context } from "../turn/context.ts";
import { describePair } from "../turn/notice.ts";
import { threadAsksForAgents } from "../turn/thread-requests.ts";

type Thread = Context & { sessionId: string };

/**
 * A hook cannot change its own turn's model, so this says what to switch to and claims nothing.
 * It does so once a thread, and after that only when the user asks for a pair.
 */
export async function pairAdvice(
  thread: Thread,
  decision: Decision,
  facts: Facts,
): Promise<string | undefined> {
  const { store, sessionId } = thread;
  const { pair, method, reasons } = decision;
  if (reasons.includes("pin_set")) return pinAdvice(sessionId, pair, facts);
  if (method === "setting" || isOn(pair, facts)) return undefined;
  if (method === "pin") return pinAdvice(sessionId, pair, facts);
  const [previous] = facts.recent;
  if (method !== "control" && previous && samePair(previous.pair, pair)) return undefined;
  const advice = `this task suits ${describePair(decision)}. Switch with /model.`;
  if (tellOnce(store, sessionId, `${FOR_USER}advice`)) return `${advice} ${onlyAdvises(thread)}`;
  return method === "control" ? advice : undefined;
}

export async function pinAdvice(sessionId: string, pin: Pair, facts: Facts): Promise<string> {
  const pinned = `pinned to ${formatPair(pin)}.`;
  if (isOn(pin, facts)) return pinned;
  const applied = await setPairThroughDaemon(sessionId, pin);
  return `${pinned} ${applied ? "It applies from the next turn." : "Switch to it with /model."}`;
}

/**
 * A route that no launcher applies is worth a model call only where it may bound a child, and for
 * the advice at a thread's start, where a switch costs no cache.
 */
export async function hasUseForRoute(
  thread: Thread,
  { decision }: Draft,
  isAskedForAgents: boolean,
  { guarded, recent }: Facts,
): Promise<boolean> {
  if (recent.length === 0) return true;
  const { unplanned } = thread.config.dispatch;
  if (decision.ban || !guarded || unplanned === "deny") return false;
  if (unplanned === "route" || isAskedForAgents) return true;
  return threadAsksForAgents(thread, null).catch(() => false);
}

function onlyAdvises({ run }: Thread): string {
  const inEditor = readThreadMeta(run.transcript)?.originator === "codex_vscode";
  const fix = inEditor ? "run `tokenx install --editor`" : "use `tokenx codex`";
  return `Here TokenX can only advise, and does so once a thread; to have it switch for you, ${fix}.`;
}

const isOn = (pair: Pair, { current }: Facts): boolean => !!current && samePair(current, pair);
