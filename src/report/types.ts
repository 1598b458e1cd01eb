import type { ModelChoice, Pair } from "../domain/pairs.ts";
import type { Route } from "../domain/routes.ts";
import type { TokenUsage } from "../domain/usage.ts";

/** The whole report, exactly as `--json` prints it. */
export interface UsageReport {
  /** Local days, both included; null where the period is open. */
  period: { since: string | null; until: string | null; timeZone: string };
  pricesDate: string;
  totals: Spend & { costUsd: number };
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
  source: "option" | "codex-config" | "assumed";
}

export interface Saving {
  isEstimate: true;
  baseline: Baseline;
  /** This and the savings are null when the baseline is unpriced. */
  baselineUsd: number | null;
  estimatedSavingUsd: number | null;
  /** The part that fell in turns that TokenX decided, less its own calls. */
  onDecidedTurnsUsd: number | null;
  requestsAtHigherEffort: number;
  requestsAtLowerEffort: number;
  assumption: string;
}

export interface WhatIf {
  isEstimate: true;
  prompts: number;
  /** Prompts on which the router was unsure; a live turn would ask the classifier. */
  unsurePrompts: number;
  /** Prompts on models that TokenX leaves alone. */
  skippedPrompts: number;
  actualUsd: number;
  estimatedUsd: number;
  estimatedSavingUsd: number;
  byRoute: (Replayed & { route: Route })[];
  moves: (Replayed & { from: string; to: string })[];
  assumption: string;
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

export interface ThreadReport extends Spend {
  /** Null for TokenX's calls that belong to no transcript. */
  threadId: string | null;
  /** The next two are given for the costliest threads only. */
  project?: string | undefined;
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
