import { expect, test } from "vitest";
import { expectSameAsPlain } from "../support/differential.ts";
import { hang, patch, say, shell } from "../support/model-server.ts";

const text = (part) => expect.stringContaining(part);
const files = { "run-tests.sh": "sleep 0.3; cat state; grep -q good state", state: "bad 0\n" };
const check = shell("sh run-tests.sh");
const write = (state) => patch(`*** Add File: state\n+${state}`);

test("a turn that steps up has the results, the files and the hook calls of plain Codex", () => {
  const replies = [
    check,
    write("bad 1"),
    check,
    write("bad 2"),
    check,
    write("bad 3"),
    check,
    write("good"),
    check,
    say("Fixed."),
  ];
  // By the results so far, since a takeover cancels the request that Luna has just begun.
  const next = ({ outputs, model }) =>
    outputs.length >= 3 && model.includes("luna") ? hang() : replies[outputs.length];
  return expectSameAsPlain({
    fronts: ["editor"],
    prompt: "Fix the typo in README.md",
    files,
    root: Array(replies.length + 1).fill(next),
    plain: { answer: "Fixed.", files: { state: "good\n" } },
  });
});

test("a build that is waited for gives the output, the exit code and the hook calls of plain Codex", () =>
  expectSameAsPlain({
    fronts: ["editor"],
    prompt: "Tidy up the importer",
    files: { "build.sh": "echo begun; sleep 1; echo broken >&2; exit 2" },
    root: [shell("sh build.sh"), shell("echo after"), say("It is broken.")],
    plain: { answer: "It is broken.", results: [text('"exit_code":2'), text("after")] },
  }));
