import type { Family, ModelChoice, Pair } from "../domain/pairs.ts";
import type { Meter } from "../domain/quota.ts";
import type { Route } from "../domain/routes.ts";
import type { TokenUsage } from "../domain/usage.ts";

/** The whole report, exactly as `--json` prints it. */
export interface UsageReport {
  /** Local days, both included; null where the period is open. `from` is its exact start. */
  period: { since: string | null; until: string | null; from: string | null; timeZone: string };
  /** What `--project` narrowed the report to; null with `--no-titles`. */
  project?: string | null | undefined;
  /** What `--thread` narrowed it to. */
  threadId?: string | null | undefined;
  pricesDate: string;
  totals: Spend;
  /** The plan's windows as they stand now, with times in milliseconds. */
  meter: (Meter & { now: number }) | null;
  /** What the shares of `causes`, `costliestTurns` and `advice` are of. */
  shareOf: "credits" | "usd";
  causes: Record<Cause, { costUsd: number; share: number }>;
  costliestTurns: CostlyTurn[];
  advice: Advice[];
  saving: Saving;
  whatIf?: WhatIf;
  switches: { count: number; costUsd: number };
  /** TokenX's own calls, which the totals include. */
  overhead: Spend;
  routing: RoutingSummary;
  byDay: (Spend & { day: string; costUsdByModel: Record<string, number> })[];
  byModel: (Spend & { model: string })[];
  byRoute: (Spend & { route: string })[];
  byRole: (Spend & { role: string })[];
  byThread: ThreadReport[];
  warnings: string[];
}

export interface Spend extends TokenUsage {
  requests: number;
  cacheHitRate: number;
  /** Of the priced tokens; null when none are priced. */
  costUsd: number | null;
  credits: number;
  unpricedTokens: number;
}

export interface Baseline extends ModelChoice {
  source: "option" | "codex-config" | "assumed" | "recorded";
}

/** Negative for a loss. The estimate is the middle of the range. */
export interface SavingRange {
  estimatedSavingUsd: number;
  lowUsd: number;
  highUsd: number;
}

/** Of the turns that a launcher ran, less TokenX's own calls. Null where the baseline is unpriced. */
export interface Saving extends Record<keyof SavingRange, number | null> {
  isEstimate: true;
  /** That of most turns. */
  baseline: Baseline;
  turns: number;
  /** Each pair that Codex would have run some of them on, the most frequent first. */
  byBaseline: (Baseline & { turns: number })[];
  /** What those turns would have cost on the baseline. */
  baselineUsd: number | null;
  /** The same as `estimatedSavingUsd`. */
  onDecidedTurnsUsd: number | null;
  /** With `--baseline`: the whole period's tokens at its prices, whoever ran them. */
  sameTokensUsd?: number | undefined;
  requestsAtHigherEffort: number;
  requestsAtLowerEffort: number;
  assumption: string;
}

export type Lever = "context" | "waiting" | "model" | "effort";

/** `actualUsd` is the turns as they ran, on today's model of the same family. */
export interface WhatIf extends Replayed, SavingRange {
  isEstimate: true;
  /** Each is added to those before it. */
  levers: Record<Lever, SavingRange>;
  /** The model lever, by the family that a turn ran on. */
  modelSavingUsdByFamily: Partial<Record<Family, number>>;
  /** Some turns ran on a model with another price than today's. */
  isRepriced: boolean;
  /** What a higher effort adds on the deep route: a part of the effort lever's middle. */
  deepEffortUsd: number;
  /** The settings that the replay ran with. */
  routes: Record<Route, Pair>;
  contextEnabled: boolean;
  advisorMode: boolean;
  /** Prompts on which the router was unsure; a live turn would ask the classifier. */
  unsurePrompts: number;
  /** Prompts that TokenX would not have routed. */
  skippedPrompts: number;
  /** Those of them that came from the desktop app. */
  desktopPrompts: number;
  /** Prompts that TokenX did run, which are on neither side. */
  routedPrompts: number;
  byRoute: (Replayed & { route: Route })[];
  moves: (Replayed & { from: string; to: string })[];
  assumption: string;
}

/** They overlap: one request can have several. */
export type Cause = "largeContexts" | "cacheMisses" | "polls" | "children" | "effort" | "fast";

export interface CostlyTurn extends ThreadNames {
  threadId: string | null;
  number: number;
  startedAt: string;
  requests: number;
  costUsd: number;
  share: number;
}

export interface Advice {
  id: "fast" | "model" | "effort" | "tokenx" | "deepEffort";
  text: string;
  command: string;
}

/** The user's own text, as one plain line. Absent with `--no-titles`. */
export interface ThreadNames {
  title?: string | undefined;
  project?: string | undefined;
}

export interface Replayed {
  prompts: number;
  actualUsd: number;
  estimatedUsd: number;
}

export interface RoutingSummary {
  turns: number;
  decidedTurns: number;
  mismatchedTurns: number;
  /** `applied` is false where a hook could only advise the pair. */
  mismatches: { decided: string; ran: string; applied: boolean; turns: number }[];
  deniedSpawns: number;
  deniedByCode: Record<string, number>;
}

export interface ThreadReport extends Spend, ThreadNames {
  /** Null for TokenX's calls that belong to no transcript. */
  threadId: string | null;
  /** These and the names are given for the costliest threads only. */
  turns?: TurnReport[];
}

export interface TurnReport extends Spend {
  number: number;
  startedAt: string;
  route: Route | null;
  decided: Pair | null;
  ran: ModelChoice | null;
  mismatch: boolean;
  wouldRun?: { route: Route; pair: Pair };
  /** The root, each child, and TokenX's own calls. */
  agents: (Spend & ModelChoice & { role: string; threadId: string | null })[];
}
