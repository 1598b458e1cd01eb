import { expect, test } from "vitest";
import { parseHookEvent } from "../../src/codex/hook-wire.ts";
import { replaceConfigFile } from "../../src/config/edit.ts";
import { onPrompt } from "../../src/hooks/prompt.ts";
import { turnsBefore } from "../../src/store/ledger.ts";
import { id, SOL, transcript } from "../report/transcripts.ts";
import { withStore } from "../support/store.ts";

test.each([
  ["cli", 1],
  [{ subagent: { other: "guardian" } }, 0],
  [{ internal: "guardian" }, 0],
])("of a prompt in a thread from %j, the hook decides %d", async (source, turns) => {
  await replaceConfigFile({ routing: { smartClassifier: { enabled: false } } });
  const event = {
    hook_event_name: "UserPromptSubmit",
    session_id: id(1),
    turn_id: "a",
    model: SOL,
    transcript_path: transcript(id(1), { source }).save(),
    prompt: "Fix the typo in the README",
  };
  await onPrompt(parseHookEvent(event));
  expect(withStore((store) => [...turnsBefore(store, Infinity)])).toHaveLength(turns);
});
