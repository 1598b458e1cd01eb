import type { Message } from "../../codex/app-server/protocol.ts";
import { errorCode } from "../../domain/errors.ts";
import { log } from "../../system/log.ts";
import { openContext } from "../../turn/context.ts";
import { type RateLimitsUpdate, shareRateLimits } from "../../turn/meter.ts";
import type { Session, ThreadRunner } from "./session.ts";

export const RATE_LIMITS = "account/rateLimits/updated";

/** Codex repeats a reading with each request, and its age matters only to the minute. */
const REPEAT_MS = 30_000;
const ASK_MS = 5 * 60_000;

/** Shares each reading of the plan's meter as it passes, since an ephemeral thread leaves none behind. */
export function followMeter({ channel, threads }: Session): (message: Message) => void {
  let lastThreadId: string | undefined;
  let shared = { text: "", at: 0 };
  let askedAt = 0;

  // An update names no thread, but follows the count of the request that brought it.
  function source(): ThreadRunner | undefined {
    const all = [...threads.values()];
    const isOneProvider = new Set(all.map(({ state }) => state.run.provider)).size === 1;
    return threads.get(lastThreadId ?? "") ?? (isOneProvider ? all.at(-1) : undefined);
  }

  function share(runner: ThreadRunner, rateLimits: RateLimitsUpdate): void {
    const { run } = runner.state;
    const [text, at] = [JSON.stringify([run.provider, rateLimits]), Date.now()];
    if (text === shared.text && at - shared.at < REPEAT_MS) return;
    shared = { text, at };
    // In order, so that a turn that this reading has failed finds it.
    void runner.inOrder(() =>
      openContext(run)
        .then((context) => context.config.enabled && shareRateLimits(context, rateLimits))
        .catch((error) => log("relay-failed", { code: errorCode(error) })),
    );
  }

  // Of a reply's buckets Codex passes on only the last, which may hide the plan's own.
  function askAccount(runner: ThreadRunner): void {
    if (runner.state.run.provider !== "openai" || Date.now() - askedAt < ASK_MS) return;
    askedAt = Date.now();
    channel
      .request<WithLimits>("account/rateLimits/read", undefined)
      .then(({ rateLimits }) => share(runner, rateLimits))
      .catch(() => {});
  }

  return ({ method, params }) => {
    if (method === "thread/tokenUsage/updated" || method === "turn/started") {
      lastThreadId = params?.threadId;
    }
    const runner = method === RATE_LIMITS && source();
    if (!runner) return;
    const { rateLimits } = params as unknown as WithLimits;
    if ((rateLimits.limitId ?? "codex") === "codex") share(runner, rateLimits);
    else askAccount(runner);
  };
}

interface WithLimits {
  rateLimits: RateLimitsUpdate;
}
