import { type Agent, type Job, parseJob } from "../contract/job.ts";
import type { EvalTask } from "./task.ts";
import { ANSWER_TASKS } from "./tasks/answers.ts";
import { CAUSE_TASKS } from "./tasks/causes.ts";
import { CODE_TASKS } from "./tasks/code.ts";

export const TASKS: EvalTask[] = [...ANSWER_TASKS, ...CAUSE_TASKS, ...CODE_TASKS];

export function jobFor(task: EvalTask, agent: Agent): Job {
  const base = { agent, task: task.task };
  if (task.kind !== "code") {
    return parseJob({ ...base, policy: task.kind === "answer" ? "FAST" : "SPEC" });
  }
  return parseJob({
    ...base,
    policy: "REACT",
    allowed_files: task.relevant,
    acceptance_criteria: task.criteria,
    verification_owner: "SHARED",
    stopping_condition: "The change meets every criterion.",
  });
}
