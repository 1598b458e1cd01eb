import type { JobRun } from "../run.ts";
import { runSandboxed } from "../sandbox/run.ts";
import type { EvalTask } from "./task.ts";

/** Whatever a model wrote is applied and run inside Codex's sandbox only. */
export function isCorrect(task: EvalTask, { result, means }: JobRun, project: string): boolean {
  if ("error" in result) return false;
  const answer = result.answer ?? "";
  if (task.kind !== "code") return bare(lastLine(answer)) === bare(task.expected);
  if (means !== "write") applyProposal(answer, project);
  return passesCheck(task.check, project);
}

const lastLine = (text: string): string => text.split("\n").findLast((line) => bare(line)) ?? "";

const bare = (line: string): string =>
  line
    .toLowerCase()
    .replace(/[\s`'"*]|\(\)/g, "")
    .replace(/\.$/, "");

// Models miscount a hunk's lines, which says nothing about their code.
function applyProposal(answer: string, project: string): void {
  const start = answer.search(/^--- /m);
  if (start < 0) return;
  const diff = answer.slice(start).split(/^```/m)[0] ?? "";
  const strip = diff.startsWith("--- a/") ? "-p1" : "-p0";
  runSandboxed(["git", "apply", "--recount", "--unidiff-zero", strip, "-"], project, {
    input: `${diff.trimEnd()}\n`,
    mode: "workspace-write",
  });
}

// Not 0, which a promise that never settles would also give.
const PASSED = 42;

export function passesCheck(check: string, project: string): boolean {
  const script = `const assert = require("node:assert/strict");
(async () => {\n${check}\nprocess.exit(${PASSED});\n})();`;
  return runSandboxed([process.execPath, "-e", script], project).status === PASSED;
}
