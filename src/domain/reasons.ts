import { DECISION_REASONS } from "./reasons/decision.ts";
import { QUOTA_REASONS } from "./reasons/quota.ts";
import { ROUTING_REASONS } from "./reasons/routing.ts";
import { STEP_REASONS } from "./reasons/steps.ts";
import { SWITCH_REASONS } from "./reasons/switch.ts";

const REASONS = {
  ...ROUTING_REASONS,
  ...DECISION_REASONS,
  ...SWITCH_REASONS,
  ...STEP_REASONS,
  ...QUOTA_REASONS,
};

export type ReasonCode = keyof typeof REASONS;

/** A stored code that this release no longer gives is shown as it is. */
export const reasonSentence = (code: ReasonCode): string => REASONS[code] ?? code;
