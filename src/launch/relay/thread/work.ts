import { resolve } from "node:path";
import { checkPassed } from "../../../agents/shell/outcome.ts";
import { workOf } from "../../../agents/shell/work.ts";
import { isModelsCommand, type WireItem } from "../../../codex/app-server/protocol.ts";
import { type WorkEvent, workAfter } from "../../../router/turn-work.ts";
import type { RunningTurn, TurnWatcher } from "./state.ts";

/** Turns Codex's items into the events that the step-up rule reads. */
export const watchWork: TurnWatcher = {
  "item/started"({ turn }, { item }) {
    turn.lastMessage = undefined;
    if (NO_CALL.test(item.type)) return;
    turn.lastAct = "call";
    const work = isModelsCommand(item) ? workOf(item.command ?? "") : undefined;
    turn.openCalls = [...turn.openCalls, { id: item.id, work }].slice(-MAX_OPEN_CALLS);
  },
  "item/commandExecution/terminalInteraction"({ turn }) {
    if (turn.lastAct !== "call") turn.lastAct = "poll";
  },
  "item/completed"({ turn }, { item }) {
    if (item.type === "agentMessage" || item.type === "plan") {
      turn.lastAct = "message";
      if (item.phase !== "commentary") turn.lastMessage = "sent";
    }
    turn.work = eventsOf(item, turn).reduce(workAfter, turn.work);
    turn.openCalls = turn.openCalls.filter(({ id }) => id !== item.id);
  },
  "thread/status/changed"({ turn }, { status }) {
    turn.awaitsUser = !!status.activeFlags?.length;
  },
  "thread/tokenUsage/updated"({ turn }, { tokenUsage }) {
    turn.lastMessage = turn.lastMessage === "sent" ? "counted" : undefined;
    // Waiting for a slow command is no sign of a hard task.
    if (tokenUsage.last.inputTokens > 0 && turn.lastAct !== "poll") {
      turn.work = workAfter(turn.work, { type: "request" });
    }
  },
};

export const isToolCall = ({ type }: WireItem): boolean =>
  !NO_CALL.test(type) && !/^(contextCompaction|\w+ReviewMode)$/.test(type);

const NO_CALL = /^(userMessage|hookPrompt|agentMessage|plan|reasoning)$/;
const MAX_OPEN_CALLS = 64;

function eventsOf(item: WireItem, { openCalls }: RunningTurn): WorkEvent[] {
  const { type, status, changes = [], exitCode, cwd = "" } = item;
  if (type === "fileChange" && status === "completed") {
    return [{ type: "edit", files: changes.map(({ path }) => path) }];
  }
  const work = openCalls.find(({ id }) => id === item.id)?.work;
  if (!work || typeof exitCode !== "number" || status === "declined") return [];
  const { check, edited } = work;
  const events: WorkEvent[] = [];
  if (edited && (exitCode === 0 || check)) {
    events.push({ type: "edit", files: edited.map((file) => resolve(cwd, file)) });
  }
  const passed = check && checkPassed(work, exitCode, item.aggregatedOutput ?? "");
  if (check && passed !== undefined) events.push({ type: "check", check, passed });
  return events;
}
