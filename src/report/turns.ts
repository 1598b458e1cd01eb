import { effortRank, type ModelChoice } from "../domain/pairs.ts";
import { LONG_CONTEXT_TOKENS } from "../domain/prices.ts";
import type { CallRecord } from "../store/calls.ts";
import type { DecidedTurn } from "../store/ledger.ts";
import { NO_TURN } from "../store/turns.ts";
import type { Keyer } from "../usage/keys.ts";
import type { Span } from "../usage/spans.ts";
import { entryOf } from "./groups.ts";
import type { ThreadLedger } from "./ledger.ts";
import type { ThreadGroup } from "./threads.ts";
import type { Transcript } from "./transcript.ts";

/** A turn of the root, with everything that it set off. */
export interface JoinedTurn {
  key: number;
  at: number;
  decision: DecidedTurn | undefined;
  /** The pair of the root's last request; an earlier one can be a compaction on the old model. */
  ran: ModelChoice | undefined;
  parts: TurnPart[];
}

export interface TurnPart {
  span: Span;
  role: string;
  /** Undefined for a call of TokenX's own. */
  transcript: Transcript | undefined;
}

/** A thread's turns in order, joined to the ledger. */
export function joinTurns(thread: ThreadGroup, ledger: ThreadLedger, key: Keyer): JoinedTurn[] {
  // Where another pair took a turn over, Codex has two turns and the user saw one.
  const firsts = new Map<number, number>();
  const firstOf = (turn: number): number => firsts.get(turn) ?? turn;
  for (const { turnId, continues } of ledger.changes) {
    firsts.set(key(turnId), firstOf(key(continues)));
  }
  const decisions = new Map(ledger.decisions.map((one) => [firstOf(key(one.turnId)), one]));
  // Only OpenAI's transcripts show a step's effort. Elsewhere it looks like a pick for the next turn.
  const steps = new Set(ledger.changes.map(({ turnId, effort }) => `${key(turnId)} ${effort}`));
  const asRun = (span: Span): Span => {
    const { turn, threadEffort: effort } = span;
    const isStep = effort && steps.has(`${turn} ${effort}`);
    return isStep && effortRank(effort) > effortRank(span.effort) ? { ...span, effort } : span;
  };
  const turns = new Map<number, JoinedTurn>();
  const turnOf = (part: number, at: number): JoinedTurn => {
    const key = firstOf(part);
    const create = () => ({ key, at, decision: decisions.get(key), ran: undefined, parts: [] });
    return entryOf(turns, key, create);
  };

  for (const transcript of thread.transcripts.filter(({ owner }) => !owner)) {
    for (const span of transcript.spans().map(asRun)) {
      const turn = turnOf(span.turn, span.turnAt);
      turn.ran = span;
      turn.parts.push({ span, role: transcript.role, transcript });
    }
  }
  const rootTurns = [...turns.values()].sort(byTime);
  // The hook of a review knows only the id of the reviewer's turn.
  const aliases = new Map<number, JoinedTurn>();

  for (const transcript of thread.transcripts.filter(({ owner }) => owner)) {
    for (const span of transcript.spans()) {
      const running = span.rootTurn ? undefined : rootTurns.findLast(({ at }) => at <= span.turnAt);
      const turn = running ?? turnOf(span.rootTurn || span.turn, span.turnAt);
      turn.parts.push({ span, role: transcript.role, transcript });
      if (transcript.role !== "review" || turn.ran) continue;
      turn.ran = span;
      turn.decision ??= decisions.get(span.turn);
      aliases.set(span.turn, turn);
    }
  }

  for (const call of ledger.calls) {
    const turnKey = key(call.turnId);
    // A launcher calls the classifier before the turn has an id.
    const next = call.turnId === NO_TURN ? rootTurns.find(({ at }) => at >= call.at) : undefined;
    const turn = next ?? aliases.get(turnKey) ?? turnOf(turnKey, call.at);
    turn.parts.push({ span: toSpan(call), role: call.kind, transcript: undefined });
  }
  return [...turns.values()].sort(byTime);
}

const byTime = (a: JoinedTurn, b: JoinedTurn): number => a.at - b.at;

const toSpan = ({ at, kind, pair, usage }: CallRecord): Span => ({
  at,
  turn: 0,
  rootTurn: 0,
  turnAt: at,
  ...pair,
  tier: "",
  // A worker's row is the sum of a whole job, not one request.
  longContext: kind !== "worker" && usage.inputTokens > LONG_CONTEXT_TOKENS,
  requests: 1,
  switched: false,
  reusableTokens: 0,
  missedTokens: 0,
  largeContext: false,
  resentTokens: 0,
  ...usage,
});
