import { completePair } from "../domain/catalog.ts";
import type { Decision, TurnRecord } from "../domain/decision.ts";
import { errorCode, errorMessage, TokenXError } from "../domain/errors.ts";
import { MAX_PROMPT_CHARS } from "../domain/limits.ts";
import { formatPair, type Pair, samePair } from "../domain/pairs.ts";
import { reasonSentence } from "../domain/reasons.ts";
import { isGuarded } from "../install/guard-status.ts";
import { type Fallbacks, fallbacksOf } from "../router/availability.ts";
import type { Facts } from "../router/facts.ts";
import { log } from "../system/log.ts";
import { advertise } from "../turn/advertise.ts";
import { coldRemarks } from "../turn/cold.ts";
import type { RoutingContext } from "../turn/context.ts";
import { decidePrompt } from "../turn/decide.ts";
import { gatherFacts, type KnownThread } from "../turn/gather.ts";
import { toRecord } from "../turn/handover.ts";
import { syncMeter } from "../turn/meter.ts";
import { composeNotice, describePair, UNROUTED } from "../turn/notice.ts";

/** An empty effort in any of its pairs is the model's default. */
export interface LaunchedTurn extends Omit<KnownThread, "guarded"> {
  prompt: string;
  /** Says the pair even if it does not change. */
  announce?: boolean;
  signal?: AbortSignal;
}

export interface RoutedTurn {
  record: TurnRecord;
  /** The plan as the model should hear it. */
  advertisement: string | undefined;
  notice: string | undefined;
  fallbacks: Fallbacks;
}

/** Decides a turn for a launcher, which then applies the pair and hands the outcome over. */
export async function routeTurn(context: RoutingContext, turn: LaunchedTurn): Promise<RoutedTurn> {
  const { prompt, history, announce, signal, ...thread } = turn;
  if (prompt.length > MAX_PROMPT_CHARS) throw overLimit();
  const complete = (pair: Pair): Pair => completePair(pair, context.catalog);
  const known = {
    ...thread,
    current: thread.current && complete(thread.current),
    usual: thread.usual && complete(thread.usual),
    history: history && { ...history, pair: complete(history.pair) },
    guarded: await isGuarded(context),
  };
  const facts = gatherFacts(context, known, syncMeter(context, true));
  const outcome = await decidePrompt(context, prompt, facts, signal);
  const { decision, plan, remarks } = outcome;
  const said = [...remarks, ...coldRemarks(context, history, decision.pair.model)];
  const notice = composeNotice(headlineOf(decision, facts, announce), decision, said);
  return {
    record: toRecord({ ...outcome, decision: { ...decision, usual: withoutTokenX(facts) } }),
    notice,
    advertisement: advertise(plan),
    fallbacks: fallbacksOf(decision, facts),
  };
}

/** Codex's plan mode has this effort, whatever the thread's is, unless the user sets another. */
const PLAN_EFFORT = "medium";

function withoutTokenX({ usual, kind, setForKind: set }: Facts): Pair | undefined {
  const effort = set?.effort ?? (kind === "plan" ? PLAN_EFFORT : undefined);
  return usual && { model: set?.model ?? usual.model, effort: effort ?? usual.effort };
}

/** Stands for a review that has no instructions of its own. */
export const REVIEW_PROMPT = "Review the code changes in this branch and report what is wrong.";

export function unroutedNotice(error: unknown): string {
  void log("launcher-failed", { code: errorCode(error) });
  return `${UNROUTED}. ${errorMessage(error)}`;
}

export const overLimit = (): TokenXError =>
  new TokenXError("too_large", `It is over ${MAX_PROMPT_CHARS} characters.`);

function headlineOf(decision: Decision, facts: Facts, announce = false): string | undefined {
  const { pair, method, reasons } = decision;
  const [previous] = facts.recent;
  const changed = announce || !facts.current || !samePair(pair, facts.current);
  if (method === "hold") {
    const known = previous?.method === "hold" && samePair(previous.pair, pair);
    return changed || !known
      ? `staying on ${formatPair(pair)}. ${reasonSentence("held")}`
      : undefined;
  }
  if (!changed && !reasons.includes("pin_set")) return undefined;
  if (method === "pin") return `pinned to ${formatPair(pair)}.`;
  if (method === "advisor") return `${formatPair(pair)} (advisor mode).`;
  if (method === "setting") return `${formatPair(pair)} (your Codex settings).`;
  const stay = reasons.find((code) => code.startsWith("stay_") || code === "switch_refused");
  return `${describePair(decision)}.${stay ? ` ${reasonSentence(stay)}` : ""}`;
}
