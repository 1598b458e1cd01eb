import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Pair } from "../../domain/pairs.ts";
import { codexHome } from "../../system/paths.ts";

/** Sets a thread's pair from its next turn on. False when no daemon runs that thread. */
export async function setPairThroughDaemon(threadId: string, pair: Pair): Promise<boolean> {
  const link = join(codexHome(), "app-server-control", "app-server-control.sock");
  if (!existsSync(link)) return false;
  try {
    const { requestOverSocket } = await import("./socket-request.ts");
    // The link's own path can be too long for a socket.
    await requestOverSocket(realpathSync(link), "thread/settings/update", { threadId, ...pair });
    return true;
  } catch {
    return false;
  }
}
