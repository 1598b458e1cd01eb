import type { ModelChoice } from "../domain/pairs.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import type { Floor, Route } from "../domain/routes.ts";

/** What the user told TokenX to do, in their own words. */
export interface Controls {
  /** `clear` also releases a hold. */
  pin?: ModelChoice | "clear" | undefined;
  /** For this turn only; of several, the most capable. */
  choice?: { route: Route; effort?: string } | ModelChoice | { effort: string } | undefined;
  /** A number is an explicit count of at least 1; `some` asks for agents without a count. */
  agents?: number | "some" | "none" | "contradictory" | undefined;
  /** "At most two agents": a ceiling, which by itself asks for none. */
  agentLimit?: number | undefined;
  thinkHarder: boolean;
}

/** The thread so far, as codes and numbers. */
export interface ThreadEvidence {
  /** The thread has had a turn, so there is an answer to ask about or to complain of. */
  answered: boolean;
  /** The open task's route, or else that of the thread's pair. */
  route?: Route | undefined;
  /** What makes the open task deep, where that is more than a guess. */
  floor?: Floor | null | undefined;
  /** The open task's failed attempts. */
  failures: number;
}

/** The user's own phrases and path globs, by the route that they guarantee. */
export type UserRules = Record<"standard" | "deep", { phrases: string[]; paths: string[] }>;

export interface UserFloors {
  rules: UserRules;
  minimumRoute: Route;
}

/** All that can be told of a prompt without a model call. */
export interface Assessment {
  controls: Controls;
  /** For a follow-up: the open task's route, or standard when there is none. */
  route: Route;
  method: "floor" | "followup" | "scorer" | "classifier";
  floor: Floor | null;
  /** The lowest route that floors and the user's rules allow. */
  minimumRoute: Route;
  /** False where the work must not run on economy, whatever the classifier says. */
  routine: boolean;
  /** The prompt says that the open task is done. */
  succeeded: boolean;
  /** It finds fault with the last answer. */
  complaint: boolean;
  /** A question, a remark or a chore, which need not replace the open task. */
  aside: boolean;
  /** Failed attempts at the same thing: told in the prompt, or counted over the task's turns. */
  failures: number;
  /** The scorer would like a second opinion. */
  unsure: boolean;
  /** The prompt lists sizeable independent jobs, so a plan may pay. */
  independentJobs: boolean;
  sensitive: boolean;
  reasons: ReasonCode[];
}
