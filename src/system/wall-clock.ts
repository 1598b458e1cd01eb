import { setTimeout as sleep } from "node:timers/promises";

const LOOK_MS = 1_000;

/**
 * Waits for a time of day, and says whether it is still wanted. A timer stands still while the
 * machine sleeps, so this looks at the clock again and again.
 */
export async function waitUntil(
  at: number,
  isWanted: () => boolean,
  signal?: AbortSignal,
): Promise<boolean> {
  const goesOn = (): boolean => !signal?.aborted && isWanted();
  while (goesOn() && Date.now() < at) {
    await sleep(Math.min(at - Date.now(), LOOK_MS), undefined, { signal }).catch(() => {});
  }
  return goesOn();
}
