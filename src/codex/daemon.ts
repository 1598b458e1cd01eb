import type { Pair } from "../domain/pairs.ts";

/** Sets a thread's pair from its next turn on. False when no daemon runs that thread. */
export const setPairThroughDaemon = async (_threadId: string, _pair: Pair): Promise<boolean> =>
  false;
