import { expect, test } from "vitest";
import { parseHookEvent } from "../../src/codex/hook-wire.ts";

const EVENT = { hook_event_name: "PreToolUse", session_id: "s" };

test("an event gets a default for each text that it lacks", () => {
  expect(parseHookEvent({ ...EVENT, transcript_path: null })).toEqual({
    ...EVENT,
    turn_id: "unknown",
    model: "",
    cwd: ".",
    prompt: "",
    tool_name: "",
    transcript_path: null,
  });
});

test.each([
  [null, "must be an object"],
  [[EVENT], "must be an object"],
  [{ session_id: "s" }, "hook_event_name: expected a string"],
  [{ ...EVENT, session_id: "" }, "session_id: expected an id"],
  [{ ...EVENT, prompt: null }, "prompt: expected a string"],
  [{ ...EVENT, agent_id: 7 }, "agent_id: expected a string"],
  [{ ...EVENT, review_only: "false" }, "review_only: expected a boolean"],
])("the event %j is refused with its cause", (event, cause) => {
  expect(() => parseHookEvent(event)).toThrow(cause);
});
