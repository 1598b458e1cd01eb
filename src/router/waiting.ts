/** The longest that the model waits for a slow command without being asked again. */
export const MAX_WAIT_MS = 5 * 60_000;
