import type { Config } from "../config/schema.ts";
import { type Catalog, KNOWN_SLUGS } from "../domain/catalog.ts";
import { effortRank } from "../domain/pairs.ts";
import { type Bill, billFor } from "../domain/prices.ts";
import { isAutomatic } from "../router/selection.ts";
import type { DecidedTurn } from "../store/ledger.ts";
import { ROOT_ROLE } from "../usage/header.ts";
import type { Span } from "../usage/spans.ts";
import { clientOf, type ThreadClient } from "./client.ts";
import { type CauseBills, NO_BILL } from "./drain.ts";
import { familyLike, isRoutable } from "./estimate/today.ts";
import { entryOf } from "./groups.ts";
import type { OwnSettings } from "./own-settings.ts";
import type { ThreadGroup } from "./threads.ts";
import type { Transcript } from "./transcript.ts";
import type { TurnPart } from "./turns.ts";

/** `unrouted` is all that ran where TokenX did not look after the context; the next two are parts of it. */
export type HabitName = "fast" | "astra" | "topEffort" | "unrouted" | "largeContexts" | "polls";

export interface Habit {
  /** Of all the spend. */
  share: number;
  /** Of all the spend, what the same tokens would cost less without the habit, where prices tell. */
  avoidable: number;
}

export interface HabitSettings {
  config: Config;
  catalog: Catalog;
  own: OwnSettings;
  unit: keyof Bill;
}

/** A habit that did not show within this time of the last request has been given up. */
const STILL_MS = 86_400_000;
const THREADS_ASKED = 20;

/** What the user chose, and still chooses, that costs much. */
export class Habits {
  private readonly sums = new Map<
    HabitName,
    { spent: number; avoidable: number; lastAt: number }
  >();
  private readonly unrouted = new Map<ThreadGroup, { spent: number; lastAt: number }>();
  private total = 0;
  private lastAt = 0;
  /** The user's last request, which may be outside the period, the project or the thread. */
  latest: Span | undefined;

  constructor(
    private readonly settings: HabitSettings,
    latestFirst: Transcript[],
  ) {
    const roots = latestFirst.filter(({ role }) => role === ROOT_ROLE).slice(0, THREADS_ASKED);
    for (const root of roots) this.see(root.spans().at(-1));
  }

  add(
    thread: ThreadGroup,
    decision: DecidedTurn | undefined,
    part: TurnPart,
    bill: Bill,
    causes: CauseBills,
  ): void {
    const { config, catalog, unit } = this.settings;
    const { span, transcript } = part;
    const { at, model } = span;
    this.total += bill[unit];
    if (!transcript) return;
    if (causes.fast !== NO_BILL) {
      this.note("fast", at, bill, billFor(model, span, { ...span, tier: "" }, config.prices));
    }
    // The user chooses neither the pair nor the launcher of any other thread.
    if (transcript.role !== ROOT_ROLE) return;
    this.lastAt = Math.max(this.lastAt, at);
    this.see(span);
    const family = familyLike(model);
    // Luna costs so little that neither its effort nor its context is worth a change.
    if (!family || family === "luna" || !isRoutable(model, catalog)) return;
    if (!decision?.applied || !isAutomatic(decision)) {
      if (family === "astra")
        this.note("astra", at, bill, billFor(KNOWN_SLUGS.sol, span, span, config.prices));
      if (effortRank(span.effort) >= effortRank("xhigh")) this.note("topEffort", at, bill);
    }

    if (config.context.enabled && decision?.applied) return;
    this.note("unrouted", at, bill);
    this.note("largeContexts", at, causes.largeContexts);
    this.note("polls", at, causes.polls);
    const sum = entryOf(this.unrouted, thread, newHabit);
    sum.spent += bill[unit];
    sum.lastAt = Math.max(sum.lastAt, at);
  }

  of(name: HabitName): Habit {
    const sum = this.sums.get(name);
    // These two come now and then; the habit behind them is running without TokenX.
    const habit = name === "largeContexts" || name === "polls" ? "unrouted" : name;
    const lastAt = this.sums.get(habit)?.lastAt ?? 0;
    // Without an install, TokenX has run nothing since the period either.
    const isStill = habit === "unrouted" && !this.settings.own.hasTokenX;
    const now = isStill ? this.lastAt : (this.latest?.at ?? 0);
    if (!sum || !this.total || now - lastAt > STILL_MS) return { share: 0, avoidable: 0 };
    return { share: sum.spent / this.total, avoidable: sum.avoidable / this.total };
  }

  /** Where most of the latest work without TokenX was done. */
  mainClient(): ThreadClient {
    const spent = new Map<ThreadClient, number>();
    const latest = [...this.unrouted].sort(([, a], [, b]) => b.lastAt - a.lastAt);
    for (const [{ transcripts }, sum] of latest.slice(0, THREADS_ASKED)) {
      const client = clientOf(transcripts[0]?.file.path);
      spent.set(client, (spent.get(client) ?? 0) + sum.spent);
    }
    return [...spent].sort(([, a], [, b]) => b - a)[0]?.[0] ?? "terminal";
  }

  private see(span: Span | undefined): void {
    if (span && span.at >= (this.latest?.at ?? 0)) this.latest = span;
  }

  private note(name: HabitName, at: number, spent: Bill, instead = spent): void {
    if (spent === NO_BILL) return;
    const sum = entryOf(this.sums, name, newHabit);
    const { unit } = this.settings;
    sum.spent += spent[unit];
    sum.avoidable += spent[unit] - instead[unit];
    sum.lastAt = Math.max(sum.lastAt, at);
  }
}

const newHabit = () => ({ spent: 0, avoidable: 0, lastAt: 0 });
