import type { InitializeParams } from "../../codex/app-server/protocol.ts";
import { noticeFor } from "../../codex/app-server/protocol.ts";
import { errorCode } from "../../domain/errors.ts";
import { log } from "../../system/log.ts";
import { type Channel, type Ends, openChannel, type Verdict } from "./channel.ts";
import { followPicks } from "./picks.ts";
import { followStandIns, HURRY } from "./stand-in.ts";
import { followThreads, type Session } from "./threads.ts";
import { watchTiers } from "./tier.ts";
import { routeRequests } from "./turns.ts";

export interface Router extends Pick<Channel, "fromClient" | "fromServer"> {
  /** The latest thread that can be resumed. */
  lastThread(): string | undefined;
  /** Gives up any decision in progress, and passes on all that is waiting. */
  close(): Promise<void>;
}

/** Routes the turns of one client's connection. Whatever fails here, its messages still pass. */
export function createRouter(ends: Ends): Router {
  const request: Channel["request"] = (method, params) => channel.request(method, params);
  const session: Session = {
    threads: new Map(),
    tiers: watchTiers(request),
    request,
    send: (message) => ends.toClient(JSON.stringify(message)),
    tell({ id }, text) {
      if (text) session.send(noticeFor(session.client, id, text));
    },
  };

  // Setting a thread's pair and advertising a plan are both in the experimental protocol.
  const initialize = (params: InitializeParams): Verdict => {
    session.client = params.clientInfo?.name;
    if (params.capabilities?.experimentalApi) return {};
    return {
      params: { ...params, capabilities: { ...params.capabilities, experimentalApi: true } },
    };
  };

  const channel = openChannel(ends, {
    requests: {
      initialize,
      ...followPicks(session),
      ...routeRequests(session),
      ...followStandIns(session),
    },
    notifications: followThreads(session),
    onArrival({ method, params }) {
      const thread =
        method === "turn/interrupt" ? session.threads.get(params?.threadId) : undefined;
      thread?.deciding?.abort(thread.standIn && HURRY);
    },
    onFailure: (error) => void log("relay-failed", { code: errorCode(error) }),
  });

  return {
    fromClient: channel.fromClient,
    fromServer: channel.fromServer,
    lastThread: () => session.lastThread,
    close() {
      for (const { deciding, standIn } of session.threads.values()) {
        deciding?.abort();
        // No reply may come now, and nothing must wait for one.
        standIn?.realId.resolve(undefined);
      }
      return channel.flushed();
    },
  };
}
