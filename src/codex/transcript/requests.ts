import { existsSync } from "node:fs";
import { rowsFromEnd } from "./backward.ts";
import { asText, type UserMessage, userText } from "./rows.ts";

/** The thread's last prompt, then the objective of its goal, for a turn that no hook has read. */
export function* standingRequests(path: string): Generator<string> {
  if (!existsSync(path)) return;
  for (const [{ payload }] of rowsFromEnd<UserMessage>(path, ["user_message", "item_completed"])) {
    const text = payload && userText(payload);
    if (!text) continue;
    yield text;
    break;
  }
  for (const [{ payload }] of rowsFromEnd<GoalEvent>(path, ["event_msg"])) {
    if (payload?.type !== "thread_goal_updated") continue;
    yield asText(payload.goal?.objective) ?? "";
    break;
  }
}

interface GoalEvent {
  type?: string;
  goal?: { objective?: string };
}
