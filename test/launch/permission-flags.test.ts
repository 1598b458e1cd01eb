import { expect, test } from "vitest";
import { readCommandLine } from "../../src/codex/command-line.ts";
import { permissionsByFlag } from "../../src/launch/ui/permissions.ts";

// Each row is what plain Codex 0.177 does.
test.each([
  ["--yolo resume -s read-only", "read-only"],
  ["--yolo resume -a on-request", "danger-full-access never"],
  ["resume --yolo -s read-only", "danger-full-access never"],
  ["--approve-for-me resume -s read-only", "read-only on-request auto_review"],
  ["--approve-for-me resume -a never", "workspace-write never auto_review"],
  ["-a never resume --approve-for-me", "workspace-write on-request auto_review"],
  ["-s read-only resume --approve-for-me", "workspace-write on-request auto_review"],
])("flags before and after the subcommand combine as in Codex: %s", (args, expected) => {
  const { sandbox, approvalPolicy, approvalsReviewer } = permissionsByFlag(
    readCommandLine(args.split(" ")),
    true,
  );
  expect([sandbox, approvalPolicy, approvalsReviewer].join(" ").trim()).toBe(expected);
});
