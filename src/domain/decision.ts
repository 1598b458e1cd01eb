import type { Pair } from "./pairs.ts";
import type { ReasonCode } from "./reasons.ts";
import type { Policy, Role } from "./roles.ts";
import type { Floor, Route } from "./routes.ts";
import type { TokenUsage } from "./usage.ts";

export type Method =
  | "pin"
  | "hold"
  | "setting"
  | "advisor"
  | "control"
  | "floor"
  | "followup"
  | "scorer"
  | "classifier";

export type TurnKind = "prompt" | "plan" | "goal" | "review";

/** Why a turn may have no child and no worker at all. */
export type DelegationBan = "pinned" | "no_agents" | "agents_contradictory" | "sensitive";

/** All that is stored of a decision: codes and numbers, never text. */
export interface Decision {
  route: Route;
  pair: Pair;
  method: Method;
  floor: Floor | null;
  reasons: ReasonCode[];
  /** Failed attempts at what this turn works on. */
  failures: number;
  /** The task that is open once this turn has begun. */
  openTask?: OpenTask | undefined;
  /** The most children and workers, together, that the turn may start. */
  cap: number;
  ban: DelegationBan | null;
  /** The pair that Codex would have run by itself. Only a launcher knows it. */
  usual?: Pair | undefined;
}

/** The work that a follow-up goes on with. Side questions and chores leave it as it is. */
export interface OpenTask extends Pick<Decision, "route" | "floor" | "failures"> {
  /** What the work calls for, before a pin, a hold or the cache has its say. */
  pair: Pair;
}

/** A pin stops routing and delegation; a hold only keeps the pair that the user picked. */
export interface Choices {
  pin?: Pair | undefined;
  hold?: Pair | undefined;
  /** A pin that `tokenx update` removed, until the thread has been told. */
  lostPin?: Pair | undefined;
}

/** Null removes a choice. */
export type ChoiceChanges = { [Kind in keyof Choices]?: Pair | null };

/** Something that a provider has refused, and that is not tried there again for a while. */
export interface Pause {
  kind: "pair" | "switch" | "classifier" | "compaction";
  /** For `pair`, a slug or `slug/effort`; otherwise empty. */
  target: string;
  until: number;
}

/** A model call of TokenX's own, which no transcript shows. */
export interface Call {
  kind: "classifier" | "advisor" | "worker";
  pair: Pair;
  usage: TokenUsage;
}

/** All that one decided prompt changes in the store. */
export interface TurnRecord {
  decision: Decision;
  plan: Assignment[];
  choices: ChoiceChanges;
  asksForAgents: boolean;
  call?: Call | undefined;
  pause?: Pause | undefined;
}

export interface Assignment {
  name: string;
  role: Role;
  policy: Policy;
  /** The route that the child runs on. */
  route: Route;
  pair: Pair;
}

/** An assignment with its objective, which is shown to the model and never stored. */
export interface PlannedAssignment extends Assignment {
  objective: string;
}

/** What a thread's current turn may still delegate. */
export interface Allowance extends Pick<Decision, "route" | "pair" | "cap" | "ban"> {
  /** The prompt asked for agents. */
  asked: boolean;
  at: number;
  used: number;
}

/** An assignment as stored, from its plan to the end of its child. */
export interface Child extends Omit<Assignment, "role" | "policy"> {
  turnId: string;
  /** Null for a child that `dispatch.unplanned` let through, which only the sandbox binds. */
  role: Role | null;
  policy: Policy | null;
  /** Relative to the project. A folder ends in a slash, and the whole project is `./`. */
  files: string[] | null;
  /** `unconfirmed` is a claim that Codex may have refused for want of a slot. */
  state: "planned" | "claimed" | "unconfirmed" | "running" | "finished" | "closed";
  /** The hash of its agent id, once bound. */
  agent: string | null;
  /** Relative to Codex's home. */
  transcript: string | null;
  claimedAt: number | null;
  restarts: number;
}
