import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Pair } from "../../domain/pairs.ts";
import { codexHome } from "../../system/paths.ts";

/** Sets a thread's pair from its next turn on. False when no daemon runs that thread. */
export const setPairThroughDaemon = async (threadId: string, pair: Pair): Promise<boolean> =>
  !!(await askDaemon("thread/settings/update", { threadId, ...pair }));

/** False when the thread has no active goal, or no daemon runs. */
export async function pauseGoalThroughDaemon(threadId: string): Promise<boolean> {
  const read = await askDaemon<{ goal?: { status: string } }>("thread/goal/get", { threadId });
  if (read?.goal?.status !== "active") return false;
  return !!(await askDaemon("thread/goal/set", { threadId, status: "paused" }));
}

async function askDaemon<Result>(method: string, params: object): Promise<Result | undefined> {
  const link = join(codexHome(), "app-server-control", "app-server-control.sock");
  if (!existsSync(link)) return undefined;
  try {
    const { requestOverSocket } = await import("./socket-request.ts");
    // The link's own path can be too long for a socket.
    return await requestOverSocket<Result>(realpathSync(link), method, params);
  } catch {
    return undefined;
  }
}
