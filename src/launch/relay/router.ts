import type { InitializeParams, Message, OpenResult } from "../../codex/app-server/protocol.ts";
import { errorCode, errorMessage } from "../../domain/errors.ts";
import { log } from "../../system/log.ts";
import { type Channel, type Ends, openChannel } from "./channel.ts";
import { followChildren } from "./children.ts";
import { followMeter, RATE_LIMITS } from "./meter.ts";
import { onOpened } from "./open.ts";
import { type Opening, type OpenRequest, prepareOpening } from "./opening.ts";
import type { Launch, Session } from "./session.ts";
import { READ_NOTIFICATIONS } from "./thread/machine.ts";
import { isOwnId } from "./thread/send.ts";
import type { Request } from "./thread/state.ts";
import { runWaits } from "./waits.ts";

export interface Router extends Pick<Channel, "fromClient" | "fromServer"> {
  /** The latest thread that can be resumed. */
  lastThread(): string | undefined;
  /** The client has gone. Resolves once all that it sent is passed on. */
  close(): Promise<void>;
  /** Closes, and resolves once no turn is running. What Codex asks meanwhile is refused. */
  finishTurns(): Promise<void>;
  /** Codex has gone, so no reply will come. Resolves once the classifier's call has ended. */
  abandon(): Promise<unknown>;
}

const onFailure = (error: unknown): void => void log("relay-failed", { code: errorCode(error) });

const OPENING = ["thread/start", "thread/resume", "thread/fork"];

/** Gives each message of one client's connection to its thread's machine, or else passes it on. */
export function createRouter(ends: Ends, launch: Launch): Router {
  const opening = new Map<Message["id"], Opening>();
  // While a request to open a thread waits for its settings, so does all that follows it.
  let backlog: Promise<void> | undefined;
  const openQuestions = new Set<Message["id"]>();
  const checks = new Set<() => void>();
  let isUnattended = false;

  const channel = openChannel(ends, {
    notifications: new Set([...READ_NOTIFICATIONS, RATE_LIMITS]),
    fromClient,
    fromServer,
    onFailure,
  });
  const session: Session = {
    ...launch,
    channel,
    threads: new Map(),
    repliesTo: new Map(),
    onChange() {
      for (const check of checks) check();
    },
  };
  const waits = runWaits(session);
  const followers = [waits.fromServer, followChildren(session), followMeter(session)];
  const threads = () => [...session.threads.values()];
  const threadOf = ({ params }: Message) => session.threads.get(params?.threadId ?? "");

  function fromClient(message: Message): void {
    const opens = OPENING.includes(message.method ?? "");
    if (!opens && !backlog) {
      pass(message);
      return;
    }
    const done = Promise.resolve(backlog)
      .then(() => (opens ? open(message) : pass(message)))
      .catch(onFailure)
      .finally(() => {
        if (backlog === done) backlog = undefined;
      });
    backlog = done;
  }

  async function open(message: Message): Promise<void> {
    const asked = (message.params ?? {}) as OpenRequest;
    const rejoins = message.method === "thread/resume" && threadOf(message);
    const prepared = rejoins
      ? { asked, sent: asked }
      : await prepareOpening(session, message.method ?? "", asked).catch(refuse(message));
    if (!prepared) return;
    opening.set(message.id, prepared);
    pass(prepared.sent === asked ? message : ({ ...message, params: prepared.sent } as Message));
  }

  const refuse =
    ({ id }: Message) =>
    (error: unknown): undefined =>
      void channel.toClient({ id, error: { code: -32600, message: errorMessage(error) } });

  function pass(message: Message): void {
    const { id, method } = message;
    if (!method) openQuestions.delete(id);
    const answer = launch.adapter?.answer(message, channel.request);
    if (answer) {
      void answer.then((result) => channel.toClient({ id, result }), refuse(message));
      return;
    }
    const thread = method && id !== undefined ? threadOf(message) : undefined;
    if (thread) thread.dispatch({ type: "request", message: message as Request });
    else channel.toServer(method === "initialize" ? initialize(message) : message);
    waits.fromClient(message);
  }

  function fromServer(message: Message): void {
    const { id, method, result } = message;
    if (method && id !== undefined) {
      openQuestions.add(id);
      if (isUnattended) refuseQuestions();
      else channel.toClient(message);
      return;
    }
    const opened = opening.get(id);
    if (opening.delete(id) && opened && result) onOpened(session, opened, result as OpenResult);
    const thread = method ? threadOf(message) : session.repliesTo.get(id);
    session.repliesTo.delete(id);
    if (method && thread) thread.dispatch({ type: "notification", message, at: Date.now() });
    else if (thread) thread.dispatch({ type: "reply", message });
    else channel.toClient(message);
    // After the thread's machine, so that a step is in place before the model is asked again.
    for (const follow of followers) follow(message);
  }

  // Setting a thread's pair and advertising a plan are both in the experimental protocol.
  function initialize(message: Message): object {
    const params = message.params as InitializeParams | undefined;
    session.client = params?.clientInfo?.name;
    const unwanted = params?.capabilities?.optOutNotificationMethods;
    if (!params || (params.capabilities?.experimentalApi && !unwanted)) return message;
    const capabilities = { ...params.capabilities, experimentalApi: true };
    // The relay follows a thread by its notifications, also those that the client does not want.
    if (Array.isArray(unwanted)) capabilities.optOutNotificationMethods = channel.mute(unwanted);
    return { ...message, params: { ...params, capabilities } };
  }

  // An approval that nobody can give would keep the turn, and so the relay, waiting for ever.
  function refuseQuestions(): void {
    const error = { code: -32000, message: "The user's terminal has closed." };
    for (const id of openQuestions) channel.toServer({ id, error });
    openQuestions.clear();
  }

  async function closeUntil(waitsForTurns: boolean): Promise<void> {
    await backlog;
    await abandon();
    await new Promise<void>((resolve) => {
      const check = (): void => {
        const busy = threads().some(
          ({ state: { phase, waiting, turn } }) =>
            phase.name !== "passing" || waiting.length > 0 || (waitsForTurns && turn),
        );
        // Codex may drop a request, such as a queued prompt's, that it gets just before its input ends.
        const isAnswered = ![...session.repliesTo.keys()].some(isOwnId);
        if (!busy && isAnswered && checks.delete(check)) resolve();
      };
      checks.add(check);
      check();
    });
    await abandon();
  }

  function abandon(): Promise<unknown> {
    for (const thread of threads()) thread.dispatch({ type: "closing" });
    return Promise.all(threads().map((thread) => thread.inOrder(() => {})));
  }

  return {
    fromClient: channel.fromClient,
    fromServer: channel.fromServer,
    lastThread: () => session.lastThread,
    abandon,
    close: () => closeUntil(false),
    finishTurns() {
      isUnattended = true;
      refuseQuestions();
      return closeUntil(true);
    },
  };
}
