import type { CheckRun } from "../agents/shell/work.ts";
import type { StepReason } from "../domain/reasons/steps.ts";
import { TAKEOVER_FILES, TAKEOVER_REQUESTS } from "./takeover.ts";

/** What a turn's events say of how hard its task is. Its size is bounded, however long the turn. */
export interface TurnWork {
  requests: number;
  files: string[];
  failing: FailingCheck[];
}

interface FailingCheck extends CheckRun {
  /** The rounds of edits after which it has failed again. */
  rounds: number;
  /** What was edited since it last ran. */
  edited?: "tests" | "code" | undefined;
}

export type WorkEvent =
  | { type: "request" }
  /** `files` is empty where they are not known. */
  | { type: "edit"; files: string[] }
  | { type: "check"; check: CheckRun; passed: boolean };

export const NO_WORK: TurnWork = { requests: 0, files: [], failing: [] };

export function workAfter(work: TurnWork, event: WorkEvent): TurnWork {
  switch (event.type) {
    case "request":
      return { ...work, requests: work.requests + 1 };
    case "edit":
      return afterEdit(work, event.files);
    case "check":
      return { ...work, failing: afterCheck(work.failing, event.check, event.passed) };
  }
}

/** Why the turn should step up, if it should. Only routine work is judged by its size. */
export function evidenceIn(work: TurnWork, isRoutine: boolean): StepReason | undefined {
  const rounds = Math.max(0, ...work.failing.map((check) => check.rounds));
  if (!isRoutine) return rounds >= 2 ? "step_keeps_failing" : undefined;
  if (rounds >= 1) return "step_failed_again";
  if (work.files.length >= TAKEOVER_FILES) return "step_files";
  return work.requests >= TAKEOVER_REQUESTS ? "step_requests" : undefined;
}

/** Whether the next request could give evidence, so that its step is worth looking up. */
export const isNearEvidence = ({ requests, files, failing }: TurnWork): boolean =>
  failing.length > 0 || files.length > 0 || requests >= TAKEOVER_REQUESTS - 1;

/** The next pair gets its own two rounds at a check that is failing. */
export const workAfterStep = ({ failing }: TurnWork): TurnWork => ({
  ...NO_WORK,
  failing: failing.map((check) => ({ ...check, rounds: 0 })),
});

const MAX_FAILING = 8;

/** Only the file's own name and its two nearest folders: a project may itself lie under `tests/`. */
const TEST_FILE =
  /(^|[/\\])((tests?|specs?|__tests__|e2e|testdata)[/\\]([^/\\]+[/\\])?[^/\\]+|(test_[^/\\]*|conftest|[^/\\]*([._-](tests?|spec|cy)|Tests?|Spec))\.\w+)$/;

function afterEdit(work: TurnWork, files: string[]): TurnWork {
  const onlyTests = files.length > 0 && files.every((file) => TEST_FILE.test(file));
  return {
    ...work,
    files: [...new Set([...work.files, ...files])].slice(0, TAKEOVER_FILES),
    failing: work.failing.map((check) => ({
      ...check,
      edited: onlyTests ? (check.edited ?? "tests") : "code",
    })),
  };
}

function afterCheck(failing: FailingCheck[], check: CheckRun, passed: boolean): FailingCheck[] {
  const earlier = failing.findLast((other) => isSameCheck(other, check));
  const others = failing.filter((other) => !isSameCheck(other, check));
  if (passed) return others;
  // A test that fails when only tests have changed was written to fail.
  const wasTried =
    earlier?.edited === "code" || (earlier?.edited === "tests" && !check.kinds.includes("test"));
  const rounds = (earlier?.rounds ?? 0) + Number(wasTried);
  return [...others, { ...check, rounds }].slice(-MAX_FAILING);
}

/** A check that names no target covers them all, and a folder or a file covers what is in it. */
const isSameCheck = (a: CheckRun, b: CheckRun): boolean =>
  a.kinds.some((kind) => b.kinds.includes(kind)) &&
  (a.targets.length === 0 ||
    b.targets.length === 0 ||
    a.targets.some((one) => b.targets.some((other) => one.includes(other) || other.includes(one))));
