import type { Config } from "../config/schema.ts";
import type { Catalog } from "../domain/catalog.ts";
import type { Pair } from "../domain/pairs.ts";
import { type ContextHistory, EMPTY_HISTORY } from "../router/context/history.ts";
import type { RecordedRequest } from "../router/context/replay.ts";
import { Gauges } from "../usage/gauges.ts";
import { ROOT_ROLE, readHeader } from "../usage/header.ts";
import type { Keyer } from "../usage/keys.ts";
import { inheritedGauges } from "../usage/read-gauges.ts";
import type { Scan, TranscriptUsage } from "../usage/scan.ts";
import type { TurnStart } from "../usage/tally.ts";
import { clientOf } from "./client.ts";
import { todaysPair } from "./estimate/today.ts";
import { type ReplayedTurn, ThreadWalk, type WalkOptions } from "./estimate/walk.ts";
import type { Ledger } from "./ledger.ts";
import { includes, type Period } from "./period.ts";
import type { JoinedTurn } from "./turns.ts";

export interface PromptRouter {
  config: Config;
  /** Starts a thread, whose prompts are then given in order. A fork starts with its parent's pin. */
  open(usual: Pair, pin: Pair | undefined): WalkOptions["route"];
}

interface ReplayOptions {
  period: Period;
  catalog: Catalog;
  ledger: Ledger;
  setsCompactLimit: boolean;
}

/** Routes and replays each thread as its transcript is read, and keeps no prompt. */
export class Replay {
  // By the sum of the thread's key and the turn's.
  private readonly turns = new Map<number, ReplayedTurn>();
  private paths: string[] = [];
  private key: Keyer = () => 0;
  // The files of forks and reverts, and the threads whose state a later file may need.
  private readonly sequels = new Set<string>();
  private readonly continued = new Set<number>();
  private readonly histories = new Map<number, ContextHistory>();
  private readonly routers = new Map<number, WalkOptions["route"]>();

  constructor(
    private readonly router: PromptRouter,
    private readonly options: ReplayOptions,
  ) {}

  begin(paths: string[], key: Keyer): void {
    this.paths = paths;
    this.key = key;
    for (const path of paths) {
      const header = readHeader(path);
      if (!header?.inherits || header.ownerId) continue;
      this.sequels.add(path);
      for (const id of [header.originId, header.threadId]) if (id) this.continued.add(key(id));
    }
  }

  gaugesBefore(path: string): Gauges {
    return this.sequels.has(path) ? inheritedGauges(path, this.paths) : new Gauges();
  }

  /** Whether the transcript's prompts bear on the period. */
  needs({ thread, owner, role, spans }: TranscriptUsage): boolean {
    if (owner || role !== ROOT_ROLE) return false;
    return this.continued.has(thread) || spans.some(({ at }) => includes(this.options.period, at));
  }

  decide(usage: TranscriptUsage, { path, tally: { header, turnStarts } }: Scan): void {
    const { thread, spans } = usage;
    const { catalog, ledger, setsCompactLimit } = this.options;
    const { config } = this.router;
    const [first] = spans;
    const isContinued = this.continued.has(thread);
    if (!first || !this.needs(usage)) return;
    // A fork or a revert goes on from a turn of an earlier file, as that turn was replayed.
    const base = this.key(turnStarts.get(first.turn)?.history.turnId ?? "");
    const baseKey = this.turns.has(thread + base)
      ? thread + base
      : this.key(header.originId ?? "") + base;
    const routed = this.turns.get(baseKey)?.routed;
    const history =
      this.histories.get(baseKey) ?? turnStarts.get(first.turn)?.history ?? EMPTY_HISTORY;
    const route =
      this.routers.get(thread) ?? this.router.open(todaysPair(first, config, catalog), routed?.pin);
    if (isContinued) this.routers.set(thread, route);
    const turnsRun = new Set(ledger.turnsRun(header.threadId ?? "").map(this.key));
    const recorder = new RequestRecorder();
    const options = { config, catalog, client: clientOf(path), setsCompactLimit, route };
    const walk = new ThreadWalk(options, history, routed);

    // A turn's last span has its pair; an earlier one can be a compaction on the old model.
    for (const [turn, span] of new Map(spans.map((span) => [span.turn, span]))) {
      const start = turnStarts.get(turn);
      const replayed = walk.add({
        at: span.turnAt,
        pair: span,
        prompt: start?.prompt,
        events: start?.events ?? [],
        requests: recorder.requestsOf(start),
        wasRunByTokenX: turnsRun.has(turn),
      });
      this.turns.set(thread + turn, replayed);
      if (isContinued) this.histories.set(thread + turn, walk.history);
    }
    walk.finish();
  }

  of({ key, parts }: JoinedTurn): ReplayedTurn | undefined {
    return this.turns.get((parts[0]?.transcript?.thread ?? 0) + key);
  }
}

class RequestRecorder {
  private at = 0;
  private followsCompaction = false;

  requestsOf(start: TurnStart | undefined): RecordedRequest[] {
    return (start?.events ?? []).flatMap((event) => {
      const { at, followsCompaction } = this;
      this.followsCompaction = "compactedTo" in event;
      if ("compactedTo" in event) return [];
      this.at = event.at;
      return {
        gapMs: event.at - (at || event.at),
        input: event.inputTokens,
        cached: event.cachedInputTokens,
        output: event.outputTokens,
        onlyPolls: !!start?.polls.has(event.at),
        followsCompaction,
      };
    });
  }
}
