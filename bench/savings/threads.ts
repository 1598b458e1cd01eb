import { existsSync, readFileSync } from "node:fs";
import { RELEASE_CATALOG } from "../../src/codex/catalog.ts";
import { parseConfig, routePair } from "../../src/config/schema.ts";
import {
  type RecordedThread,
  type ReplayPolicy,
  replayThread,
} from "../../src/router/context/replay.ts";
import { newThreadFacts } from "../../src/router/facts.ts";
import { stayIfCheaper } from "../../src/router/switch-cost.ts";
import { TAKEOVER_REQUESTS } from "../../src/router/takeover.ts";
import { DATA_FOLDER } from "../real-prompts.ts";

export const THREADS_FILE = `${DATA_FOLDER}/threads.jsonl`;

/** An owner with fewer requests says too little. */
export const MIN_OWNER_REQUESTS = 50;

export interface RoutedTurn {
  route: string;
  /** The thread's earlier turns, newest first. */
  recent: { route: string }[];
}

export type RealThread = RecordedThread<RoutedTurn> & { owner: number; usd: number };

const config = parseConfig({});
const facts = newThreadFacts(config, RELEASE_CATALOG);
const { model: SOL } = routePair(config, "standard");

export const AS_RUN: ReplayPolicy<RoutedTurn> = {
  config,
  switchTokens: facts.switchTokens,
  modelFor: () => ({ model: SOL }),
};

/** The product's own stage prices each trip to the economy model. */
const routed: ReplayPolicy<RoutedTurn>["modelFor"] = ({ route, recent }, history, now) => {
  const wanted = { route, pair: routePair(config, route), method: "scorer", reasons: [] };
  const { model } = stayIfCheaper(wanted, undefined, { ...facts, history, recent, now }).pair;
  return model === SOL
    ? { model }
    : { model, takeover: { model: SOL, afterRequests: TAKEOVER_REQUESTS } };
};

/** Each lever is added to those before it. */
export const LEVERS: [string, Partial<ReplayPolicy<RoutedTurn>>][] = [
  ["The backstop", { limitTokens: config.context.limitTokens }],
  ["Compaction between turns", { compactsBetweenTurns: true }],
  ["Free waiting", { waitsFree: true }],
  ["Luna where it pays", { modelFor: routed }],
];

export const TOKENX: ReplayPolicy<RoutedTurn> = Object.assign(
  {},
  AS_RUN,
  ...LEVERS.map(([, lever]) => lever),
);

export const costOf = (thread, policy): number =>
  replayThread(thread, policy).reduce((sum, usd) => sum + usd, 0);

/** Undefined without the data, which is no part of the project. */
export function readThreads(): { fitted: RealThread[]; heldOut: RealThread[] } | undefined {
  if (!existsSync(THREADS_FILE)) return undefined;
  const threads = readFileSync(THREADS_FILE, "utf8").trim().split("\n").map(toThread);
  // Dealt out in the order A B B A, so that each half gets a like share of each owner's spend.
  threads.sort((a, b) => a.owner - b.owner || b.usd - a.usd);
  const isFitted = (index: number): boolean => index % 4 === 0 || index % 4 === 3;
  return {
    fitted: threads.filter((_, index) => isFitted(index)),
    heldOut: threads.filter((_, index) => !isFitted(index)),
  };
}

function toThread(line: string): RealThread {
  const { owner, fixed, turns } = JSON.parse(line);
  const recent: RoutedTurn["recent"] = [];
  const thread = {
    owner,
    fixedTokens: fixed,
    turns: turns.map(({ kind, requests }) => {
      const route = kind === "followup" ? (recent[0]?.route ?? "standard") : kind;
      const turn = { route, recent: recent.slice(0, 8), requests: requests.map(toRequest) };
      recent.unshift({ route });
      return turn;
    }),
  };
  return { ...thread, usd: costOf(thread, AS_RUN) };
}

const toRequest = ([seconds, input, cached, output, polls, compacted]) => ({
  gapMs: seconds * 1000,
  input,
  cached,
  output,
  onlyPolls: !!polls,
  followsCompaction: !!compacted,
});
