import type { Config } from "../config/schema.ts";
import type { Catalog } from "../domain/catalog.ts";
import type { Choices, Decision, Pause, TurnKind, TurnRecord } from "../domain/decision.ts";
import type { ModelChoice, Pair } from "../domain/pairs.ts";
import type { QuotaWindow } from "../domain/quota.ts";
import type { ContextHistory } from "./context/history.ts";
import { switchTokensOn } from "./context/switch.ts";

/** All that a decision depends on, besides the prompt. */
export interface Facts extends ThreadFacts {
  config: Config;
  catalog: Catalog;
  choices: Choices;
  /**
   * The thread's latest decisions, newest first. Those from the store have their time. With no
   * `history` and no pause, only the last is sure to be there.
   */
  recent: (Decision & { at?: number })[];
  /** What the thread's provider has refused of late. */
  pauses: Pause[];
  /** The pair that a trusted project's Codex config sets. */
  projectPair?: Pair | undefined;
  /** The window of the plan that is running short, while pacing is on. */
  shortage?: QuotaWindow | undefined;
  /** What is left of that once the windows that are used up have been reset. */
  shortageAfterReset?: QuotaWindow | undefined;
  /** Makes this turn's task names unlike any other turn's. */
  nonce: string;
  now: number;
  /** The instructions and tools that Codex appends at each change of model. */
  switchTokens: number;
}

/** What only the door that the prompt came through can know. */
export interface ThreadFacts {
  kind: TurnKind;
  /** The pair that the thread is on. */
  current?: Pair | undefined;
  /** The pair that Codex would use without TokenX, where that is not `current`. */
  usual?: Pair | undefined;
  /** A pair that the user picked for this very turn. It becomes the thread's hold. */
  picked?: Pair | undefined;
  /** What the user's Codex config sets for this kind of work, such as plan mode's effort. */
  setForKind?: Partial<ModelChoice> | undefined;
  /** Absent when the turn carries no context over, and where nobody can switch its model. */
  history?: ContextHistory | undefined;
  /** False where Codex would not run the spawn guard. */
  guarded: boolean;
  /** False where the turn cannot wait for the classifier, or has no room to advertise a plan. */
  mayClassify: boolean;
}

export const RECENT_TURNS = 8;

/** The facts of a new thread that has no store behind it, as in a dry run. */
export const newThreadFacts = (config: Config, catalog: Catalog): Facts => ({
  config,
  catalog,
  choices: {},
  recent: [],
  pauses: [],
  nonce: "dry",
  now: 0,
  switchTokens: switchTokensOn(undefined),
  kind: "prompt",
  guarded: true,
  mayClassify: false,
});

/** What a commit and the next gathering would give, for a replay that stores nothing. */
export const factsAfter = (facts: Facts, { decision, choices }: TurnRecord): Facts => ({
  ...facts,
  choices: withChanges(facts.choices, choices),
  recent: [decision, ...facts.recent].slice(0, RECENT_TURNS),
  current: decision.pair,
});

export const withChanges = (choices: Choices, changes: TurnRecord["choices"]): Choices =>
  Object.fromEntries(Object.entries({ ...choices, ...changes }).filter(([, pair]) => pair));

export const isPaused = ({ pauses }: Facts, kind: Pause["kind"], target = ""): boolean =>
  pauses.some((pause) => pause.kind === kind && pause.target === target);
