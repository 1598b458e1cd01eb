import { catalogFor } from "../codex/catalog.ts";
import { loadConfig } from "../config/load.ts";
import { type Catalog, completePair } from "../domain/catalog.ts";
import type { Decision } from "../domain/decision.ts";
import { errorCode, errorMessage, TokenXError } from "../domain/errors.ts";
import { MAX_PROMPT_CHARS } from "../domain/limits.ts";
import { formatPair, type Pair, samePair } from "../domain/pairs.ts";
import { reasonSentence } from "../domain/reasons.ts";
import { isOwnHook } from "../install/definitions.ts";
import { placedHooks, readHooksText } from "../install/hooks-file.ts";
import { marketOf } from "../router/market.ts";
import { settleSwitch } from "../router/switch-cost.ts";
import { recentRoutes } from "../store/recent-routes.ts";
import { withStore } from "../store/store.ts";
import { PENDING_TURN } from "../store/turns.ts";
import { log } from "../system/log.ts";
import { type DecidedTurn, decideTurn } from "../turn/decide.ts";
import { composeNotice, describePair, UNROUTED } from "../turn/notice.ts";

/** The thread's size, and the pair and time of its last request. */
export interface Cache {
  pair: Pair;
  tokens: number;
  at: number;
}

export interface LaunchedTurn {
  sessionId: string;
  prompt: string;
  /** The pair that the turn would run on unrouted. An empty part is left to Codex's default. */
  current: Pair;
  /** Absent when the turn carries no context over. */
  cache?: Cache | undefined;
  neverEconomy?: boolean;
  /** For reviews and goals, whose requests have no room to advertise a plan. */
  planless?: boolean;
  /** Says the pair even if it does not change. */
  announce?: boolean;
  signal?: AbortSignal;
}

export interface RoutedTurn {
  decision: Decision;
  catalog: Catalog;
  context: string | undefined;
  notice: string | undefined;
}

/** Decides a turn for a launcher, and stores it as pending. Undefined for a turn left alone. */
export async function routeTurn(turn: LaunchedTurn): Promise<RoutedTurn | undefined> {
  const { sessionId, prompt, cache } = turn;
  const config = loadConfig();
  const catalog = config.enabled ? await catalogFor(turn.current.model) : undefined;
  if (!catalog) return undefined;
  if (prompt.length > MAX_PROMPT_CHARS) throw overLimit();
  const current = completePair(turn.current, catalog);
  const settle = (decision: Decision): Decision => {
    if (!cache || samePair(cache.pair, decision.pair)) return decision;
    const carried = {
      pair: completePair(cache.pair, catalog),
      tokens: cache.tokens,
      idleMs: Date.now() - cache.at,
      routes: withStore((store) => recentRoutes(store, sessionId)),
    };
    return settleSwitch(decision, carried, marketOf(config, catalog));
  };
  const decided = await decideTurn({
    ...{ sessionId, turnId: PENDING_TURN, prompt, catalog, settle, signal: turn.signal },
    config,
    skipClassifier: turn.planless,
    current: current.model ? () => current : undefined,
    neverEconomy: turn.neverEconomy,
  });
  if (turn.signal?.aborted) return undefined;
  const { decision, refusals } = decided;
  // Without the hooks no guard would hold the children to the plan.
  const unguarded = decided.context !== undefined && !hooksAreInstalled();
  const remarks = unguarded ? [...refusals, "Planned agents need `tokenx install`."] : refusals;
  const headline = headlineOf(decided, current, turn.announce);
  const notice = composeNotice(headline, decision, remarks);
  return { decision, catalog, notice, context: unguarded ? undefined : decided.context };
}

/** Stands for a review that has no instructions of its own. */
export const REVIEW_PROMPT = "Review the code changes in this branch and report what is wrong.";

export function unroutedNotice(error: unknown): string {
  void log("launcher-failed", { code: errorCode(error) });
  return `${UNROUTED}. ${errorMessage(error)}`;
}

export const overLimit = (): TokenXError =>
  new TokenXError("too_large", `It is over ${MAX_PROMPT_CHARS} characters.`);

function headlineOf(
  { decision, previous }: DecidedTurn,
  current: Pair,
  announce = false,
): string | undefined {
  const { pair, method, reasons } = decision;
  const changed = announce || !samePair(pair, current);
  if (method === "hold") {
    const known = previous?.method === "hold" && samePair(previous.pair, pair);
    return changed || !known ? `holding ${formatPair(pair)}. ${reasonSentence("held")}` : undefined;
  }
  if (!changed && !reasons.includes("pin_set")) return undefined;
  if (method === "pin") return `pinned to ${formatPair(pair)}.`;
  if (method === "advisor") return `${formatPair(pair)} (advisor mode).`;
  const stay = reasons.find((code) => code.startsWith("stay_"));
  return `${describePair(decision)}.${stay ? ` ${reasonSentence(stay)}` : ""}`;
}

const hooksAreInstalled = (): boolean =>
  placedHooks(readHooksText() ?? "{}").some(({ handler }) => isOwnHook(handler));
