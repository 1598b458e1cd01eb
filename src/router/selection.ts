import type { Decision, Method } from "../domain/decision.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import type { Facts } from "./facts.ts";
import type { Task } from "./task.ts";

/** The route and pair so far, and why. */
export interface Selection
  extends Pick<Decision, "route" | "pair" | "method" | "floor" | "reasons"> {
  /** Sentences for the user, which are never stored. */
  remarks: string[];
}

export type Stage = (selection: Selection, task: Task, facts: Facts) => Selection;

export const amend = (
  selection: Selection,
  reason: ReasonCode,
  changes: Partial<Selection>,
): Selection => ({ ...selection, ...changes, reasons: [...selection.reasons, reason] });

const USERS_METHODS: Method[] = ["pin", "hold", "control", "setting"];

/** True when TokenX chose the pair, and false when the user did. */
export const isAutomatic = ({ method }: Pick<Decision, "method">): boolean =>
  !USERS_METHODS.includes(method);
