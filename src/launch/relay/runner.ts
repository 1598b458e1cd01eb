import { randomUUID } from "node:crypto";
import { noticeFor } from "../../codex/app-server/protocol.ts";
import { errorCode, errorMessage } from "../../domain/errors.ts";
import { readAllowance } from "../../store/allowances.ts";
import { changeChoices } from "../../store/choices.ts";
import { log } from "../../system/log.ts";
import { waitUntil } from "../../system/wall-clock.ts";
import { coldNotice } from "../../turn/cold.ts";
import { type Context, openContext, withoutBrokenProject } from "../../turn/context.ts";
import { dropHandover, takeHandover } from "../../turn/handover.ts";
import { pauseForADay } from "../refusal.ts";
import { keepBudget } from "./budget.ts";
import { shouldCompact } from "./context.ts";
import { holdPair } from "./holds.ts";
import { planTurnsResume } from "./resume.ts";
import { answerQuestion } from "./routing.ts";
import type { Session, ThreadRunner } from "./session.ts";
import { continueTurn, findStep } from "./steps.ts";
import { advance } from "./thread/machine.ts";
import type { ThreadAction, ThreadEvent, ThreadState } from "./thread/state.ts";

/** A decision that takes longer than this is waiting for a model. */
const PATIENCE_MS = 150;
/** A slow prompt hook must not keep Esc waiting. */
const MAX_RECORDING_MS = 2_000;

export function runThread(session: Session, state: ThreadState): ThreadRunner {
  const { channel } = session;
  const { id } = state;
  let earlierWork: Promise<unknown> = Promise.resolve();
  let deciding: AbortController | undefined;

  const runner: ThreadRunner = {
    state,
    dispatch(event) {
      const { thread, actions } = advance(runner.state, event);
      runner.state = thread;
      const { turn } = thread;
      if (turn?.shownAs) channel.renameTurn(id, { real: turn.id, shown: turn.shownAs });
      for (const action of actions) perform(action);
      // The end of a turn still goes out under the id that the client knows.
      if (!turn && !("ended" in thread.phase)) channel.renameTurn(id, undefined);
      if (turn && !thread.ephemeral) session.lastThread = id;
      session.onChange();
    },
    inOrder(work) {
      earlierWork = earlierWork.then(work).catch((error) => tell(`TokenX: ${errorMessage(error)}`));
      return earlierWork;
    },
  };
  const tell = (text: string | undefined): void =>
    void (text && channel.toClient(noticeFor(session.client, id, text)));
  const later = (ms: number, event: ThreadEvent): unknown =>
    setTimeout(runner.dispatch, ms, event).unref();
  const open = (): Promise<Context> =>
    openContext(runner.state.run).catch((error) => withoutBrokenProject(runner.state.run, error));
  // What breaks this breaks the turn's decision too, whose line names the cause.
  const write = (work: (context: Context) => unknown): Promise<unknown> =>
    runner.inOrder(() =>
      open()
        .then(work)
        .catch((error) => log("relay-failed", { code: errorCode(error) })),
    );
  const budget = keepBudget(session, runner, write, tell);

  async function awaitTurnsReset({ at, turnId }: Action<"awaitReset">): Promise<void> {
    if (!(await waitUntil(at, () => runner.state.resume?.ended.id === turnId))) return;
    const { resume, history } = runner.state;
    if (resume?.retries?.count === 1) await write((context) => tell(coldNotice(context, history)));
    runner.dispatch({ type: "resetDue", turnId });
  }

  function perform(action: ThreadAction): unknown {
    switch (action.type) {
      case "toServer":
        session.repliesTo.set(action.message.id, runner);
        return channel.toServer(action.message);
      case "toClient":
        return channel.toClient(action.message);
      case "tell":
        return tell(action.text);
      case "decide": {
        deciding = new AbortController();
        const { signal } = deciding;
        return runner.inOrder(async () => {
          const routing = await answerQuestion(session, runner.state, action.question, signal);
          runner.dispatch({ type: "decided", routing });
        });
      }
      case "hurry":
        return deciding?.abort();
      case "timeDecision": {
        const { requestId } = action;
        return later(PATIENCE_MS, {
          type: "slowDecision",
          requestId,
          placeholderTurn: randomUUID(),
        });
      }
      case "timeRecording":
        return later(MAX_RECORDING_MS, { type: "slowRecording", turnId: action.turnId });
      case "hold":
        return runner.inOrder(() => holdPair(runner, action.pair));
      case "tierChosen":
        return Object.assign(session, { tierOrigin: "user" });
      case "commit":
        return write((context) => commitUntaken(context, id, action));
      case "weighCompaction":
        return runner.inOrder(async () => {
          const pays = await shouldCompact(runner.state).catch(() => false);
          runner.dispatch({ type: "weighed", pays });
        });
      case "findStep":
        return write(async (context) => {
          const { turn } = runner.state;
          if (!turn) return;
          const next = await findStep(context, runner.state, turn);
          runner.dispatch({ type: "stepFound", turnId: turn.id, next });
        });
      case "dropDecision":
        return write((context) => dropHandover(context, id));
      case "continueTurn":
        return write((context) => continueTurn(context, id, action));
      case "pause":
        return write((context) => pauseForADay(context, action.refusals));
      case "openBudget":
        return budget.open(action.mayRenew);
      case "checkBudget":
        return budget.check();
      case "addUnrecorded":
        return budget.addUnrecorded(action);
      case "wrapUp":
        return budget.wrapUp();
      case "planResume":
        return runner.inOrder(async () => {
          const plan = await open()
            .then((context) => planTurnsResume(context, runner.state, action))
            .catch((error) => ({
              notice: `TokenX cannot have this turn go on after the reset. ${errorMessage(error)}`,
            }));
          const { turnId } = action;
          runner.dispatch({ type: "resumePlanned", turnId, plan, placeholderTurn: randomUUID() });
        });
      case "awaitReset":
        return awaitTurnsReset(action);
      case "forget":
        budget.release();
        return session.threads.delete(id);
    }
  }
  return runner;
}

type Action<Type> = Extract<ThreadAction, { type: Type }>;

function commitUntaken(context: Context, sessionId: string, action: Action<"commit">): void {
  const { turnId, hold } = action;
  const turn = { sessionId, turnId };
  if (hold) changeChoices(context.store, sessionId, { hold });
  // A hook that got another prompt than was decided has made a decision of its own.
  if (readAllowance(context.store, turn)) dropHandover(context, sessionId);
  else takeHandover(context, sessionId, turn);
}
