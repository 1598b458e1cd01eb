const LEAST_PAUSE_MS = 100;
/** So counting takes a twentieth of the time at most, however many transcripts there are. */
const PAUSE_FACTOR = 20;
const MOST_PAUSE_MS = 2_000;

/** How long a launcher waits before it reads a running thread's cost again. */
export const pauseAfterCount = (began: number): number =>
  Math.min(Math.max(LEAST_PAUSE_MS, PAUSE_FACTOR * (performance.now() - began)), MOST_PAUSE_MS);
