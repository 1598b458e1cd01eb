/** What the prompt itself showed. */
export const ROUTING_REASONS = {
  floor_security: "The task touches security.",
  floor_architecture: "The task is about architecture.",
  floor_concurrency: "The task involves concurrency.",
  floor_destructive: "The task could lose data.",
  floor_recurrence: "The problem came back, or the last fix did not work.",
  floor_root_cause: "The cause of the problem is unclear.",
  rule_standard: "One of your rules asks for at least standard.",
  rule_deep: "One of your rules asks for deep.",
  followup: "The prompt has no task of its own.",
  scored_economy: "The task reads as routine and bounded.",
  scored_standard: "The task reads as ordinary engineering.",
  scored_deep: "The task reads as hard.",
  no_signal: "Nothing in the prompt marks it as routine or as hard.",
} as const;
