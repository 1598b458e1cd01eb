/** Why a launcher did not move the thread to a cheaper pair. */
export const SWITCH_REASONS = {
  stay_warm_cache: "A switch would lose more in cache than it saves, so the model stays.",
  stay_context_window: "The thread would not fit the cheaper model, so the model stays.",
} as const;
