/** Why a launcher did not move the thread to a cheaper pair. */
export const SWITCH_REASONS = {
  stay_warm_cache: "A switch would lose more in cache than it saves, so the model stays.",
  stay_context_window: "A switch would make Codex compact the thread, so the model stays.",
  limit_lifted:
    "The provider could not compact the thread, so it went on without the context limit.",
} as const;
