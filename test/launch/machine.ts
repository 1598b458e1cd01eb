import { advance } from "../../src/launch/relay/thread/machine.ts";
import { newThreadState } from "../../src/launch/relay/thread/opened.ts";
import { EMPTY_HISTORY } from "../../src/router/context/history.ts";

export const LUNA = { model: "luna", effort: "medium" };
export const SOL = { model: "sol", effort: "low" };
export const ROUTED = {
  change: LUNA,
  usual: SOL,
  decided: { keepsPair: false, fallbacks: { pair: SOL } },
};
export const REFUSAL = { message: "No such model.", codexErrorInfo: "modelNotFound" };
export const input = [{ type: "text", text: "hi" }];

function freeze(value) {
  if (typeof value !== "object" || !value || Object.isFrozen(value)) return value;
  for (const part of Object.values(Object.freeze(value))) freeze(part);
  return value;
}

/** Drives the machine on frozen states, so a step that changes its input fails. */
export function openThread() {
  const result = { thread: { id: "t" }, model: SOL.model, reasoningEffort: SOL.effort };
  const known = { inUi: true, catalog: [], flags: [], usual: SOL, history: EMPTY_HISTORY };
  const of = (type) => thread.actions.filter((action) => action.type === type);
  const thread = {
    state: newThreadState(result, known),
    actions: [],
    of,
    toServer: () => of("toServer").map(({ message }) => message),
    toClient: () => of("toClient").map(({ message }) => message),
    sent: () => thread.toServer().map(({ method }) => method),
    shown: () =>
      thread.toClient().map(({ id, method, params }) => params?.turn?.status ?? method ?? id),
    on(event) {
      const step = advance(freeze(thread.state), freeze(event));
      thread.state = step.thread;
      thread.actions.push(...step.actions);
    },
    ask: (id, method, params) =>
      thread.on({ type: "request", message: { id, method, params: { threadId: "t", ...params } } }),
    reply: (id, reply) => thread.on({ type: "reply", message: { id, ...reply } }),
    replyToLast: (reply) => thread.reply(thread.toServer().at(-1).id, reply),
    notify: (method, params) =>
      thread.on({ type: "notification", message: { method, params }, at: 1 }),
    turn: (id, status, error) =>
      thread.notify(status === "inProgress" ? "turn/started" : "turn/completed", {
        turn: { id, status, error },
      }),
    prompt: () => thread.ask("prompt", "turn/start", { input, turnTrigger: "user" }),
    decided: (routing = ROUTED) => thread.on({ type: "decided", routing }),
  };
  return thread;
}
