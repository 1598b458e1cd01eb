import {
  type GoalParams,
  type Message,
  pairAfter,
  promptOf,
  type ReviewParams,
  type TurnParams,
  withPair,
} from "../../codex/app-server/protocol.ts";
import { readSnapshot } from "../../codex/catalog-snapshot.ts";
import { completePair } from "../../domain/catalog.ts";
import { type Pair, samePair } from "../../domain/pairs.ts";
import { forModel, openContext } from "../../turn/context.ts";
import { dropHandover, handOver } from "../../turn/handover.ts";
import { type LaunchedTurn, REVIEW_PROMPT, routeTurn, unroutedNotice } from "../route-turn.ts";
import type { Handlers, Verdict } from "./channel.ts";
import { holdCurrent } from "./picks.ts";
import { HURRY, keepUiAlive } from "./stand-in.ts";
import { applySettings, type Session, type Thread } from "./threads.ts";

type Task = Pick<LaunchedTurn, "prompt" | "last" | "kind" | "mayClassify">;

/** What a decision changes in the request, or in the thread. */
interface Change {
  model: string;
  effort: string;
  serviceTier?: string;
}

/** Handlers for the requests that start a turn. */
export const routeRequests = (session: Session): Handlers["requests"] => ({
  "turn/start": (params: TurnParams, id) => onPrompt(session, params, id),
  "review/start": ({ threadId, target }: ReviewParams) => {
    const thread = session.threads.get(threadId);
    // A review runs in a thread of its own, so it has no cache to lose.
    return (
      thread &&
      beforeTurn(session, thread, { prompt: target.instructions ?? REVIEW_PROMPT, kind: "review" })
    );
  },
  "thread/goal/set": ({ threadId, objective, status }: GoalParams) => {
    const thread = session.threads.get(threadId);
    const starts = status ? status === "active" : !!objective;
    if (!thread || !starts) return undefined;
    return beforeTurn(session, thread, {
      prompt: objective ?? "continue",
      kind: "goal",
      last: thread.cache,
    });
  },
});

async function onPrompt(
  session: Session,
  params: TurnParams,
  id: Message["id"],
): Promise<Verdict | undefined> {
  const thread = session.threads.get(params.threadId);
  // During a turn this request only steers it, which is the prompt hook's affair.
  if (!thread || thread.running) return undefined;
  const prompt = promptOf(params);
  if (prompt === undefined) return undefined;
  takeSettings(session, thread, params);
  return keepUiAlive(session, thread, id, routePrompt(session, thread, params, prompt));
}

async function routePrompt(
  session: Session,
  thread: Thread,
  params: TurnParams,
  prompt: string,
): Promise<Verdict> {
  let routed: TurnParams | undefined;
  const kind = thread.planning ? "plan" : thread.pursuesGoal ? "goal" : "prompt";
  const task: Task = { prompt, last: thread.cache, kind, mayClassify: true };
  const verdict = await decide(session, thread, task, (change, context) => {
    routed = { ...withPair(params, change), ...change };
    if (!context) return;
    const tokenx = { kind: "application", value: context };
    routed.additionalContext = { ...params.additionalContext, tokenx };
  });
  thread.running = true;
  return {
    params: routed,
    onReply(reply) {
      if (reply.error) thread.running = false;
      verdict.onReply?.(reply);
    },
  };
}

/**
 * The UI announces its user's picks, and its turns repeat the thread's pair. An editor's turns
 * repeat whatever it last asked for, so there a pick is a pair that it has not asked for before.
 */
function takeSettings(session: Session, thread: Thread, params: TurnParams): void {
  const { pair, asked } = thread;
  applySettings(thread, params);
  if (params.turnTrigger) return;
  thread.asked = pairAfter(asked, params);
  const catalog = readSnapshot()?.catalog ?? [];
  const isNew = (old: Pair): boolean =>
    !samePair(completePair(thread.asked, catalog), completePair(old, catalog));
  if (isNew(asked) && isNew(pair)) holdCurrent(session, thread);
  else thread.pair = pair;
}

/** Reviews and goals name no pair, so the thread's is set just before them. */
function beforeTurn(
  session: Session,
  thread: Thread,
  task: Omit<Task, "mayClassify">,
): Promise<Verdict> {
  return decide(session, thread, { ...task, mayClassify: false }, (change) =>
    session.request("thread/settings/update", { threadId: thread.id, ...change }),
  );
}

async function decide(
  { tiers, tell }: Session,
  thread: Thread,
  task: Task,
  apply: (change: Change, context: string | undefined) => unknown,
): Promise<Verdict> {
  let drop: (() => void) | undefined;
  thread.deciding = new AbortController();
  const { signal } = thread.deciding;
  let failure: string | undefined;
  try {
    await thread.ready;
    const context = await forModel(await openContext(thread.run), thread.pair.model);
    const turn = { ...task, sessionId: thread.id, current: thread.pair, usual: thread.usual };
    const routed = context && (await routeTurn(context, { ...turn, signal }));
    // Left undecided, a hurried turn would wait for the classifier again in its prompt hook.
    if (routed && (!signal.aborted || signal.reason === HURRY)) {
      handOver(context, thread.id, task.prompt, routed);
      drop = () => dropHandover(context, thread.id);
      const serviceTier = await tiers.correct(
        thread.tier,
        thread.pair.model,
        context.catalog,
        routed.decision,
      );
      const change = { ...routed.decision.pair, ...(serviceTier && { serviceTier }) };
      await apply(change, routed.advertisement);
      applySettings(thread, change);
      thread.earlyHold = undefined;
      tell(thread, routed.notice);
    }
  } catch (error) {
    // Told once the turn is under way, unless the prompt hook has said the same by then.
    failure = unroutedNotice(error);
    drop?.();
  }
  thread.deciding = undefined;
  thread.starting = { failure };
  return {
    onReply({ error }) {
      if (!error) return;
      thread.starting = undefined;
      drop?.();
    },
  };
}
