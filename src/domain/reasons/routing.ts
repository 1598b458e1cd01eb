/** What the prompt itself showed. */
export const ROUTING_REASONS = {
  no_signal: "Nothing in the prompt marks it as routine or as hard.",
} as const;
