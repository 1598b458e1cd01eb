/** Why a running turn moved to a stronger pair. */
export const STEP_REASONS = {
  step_requests: "The turn has taken too many requests for routine work.",
  step_files: "The turn has edited too many files for routine work.",
  step_failed_again: "A check failed again after an edit.",
  step_keeps_failing: "A check still fails after two rounds of edits.",
} as const;

export type StepReason = keyof typeof STEP_REASONS;
