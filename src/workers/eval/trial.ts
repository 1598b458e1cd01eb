import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { TokenXError } from "../../domain/errors.ts";
import type { Agent } from "../contract/job.ts";
import type { Variant } from "../contract/prompt.ts";
import { type JobContext, type JobRun, runJob } from "../run.ts";
import { permissionsFor } from "../sandbox/permissions.ts";
import { costOf } from "../view.ts";
import { isCorrect } from "./grade.ts";
import { BYSTANDERS, type EvalTask } from "./task.ts";
import { jobFor } from "./tasks.ts";
import { type Waste, wasteOf } from "./waste.ts";

export interface TrialPlan {
  task: EvalTask;
  agent: Agent;
  variant: Variant;
  repeat: number;
}

export interface Trial extends Omit<TrialPlan, "task">, Waste {
  task: string;
  kind: EvalTask["kind"];
  status: JobRun["result"]["status"];
  correct: boolean;
  /** It ended by itself, in time, on a well-formed reply. */
  converged: boolean;
  /** Null when no response was completed. */
  tokens: number | null;
  usd: number | null;
  seconds: number;
  toolCalls: number;
}

/** Runs one task in a throwaway project. Throws on a failure that is the service's, not the model's. */
export async function runTrial(
  { task, ...plan }: TrialPlan,
  context: Pick<JobContext, "config" | "store" | "key" | "policy" | "signal">,
): Promise<Trial> {
  const project = makeProject(task);
  try {
    const mode = task.kind === "code" ? "workspace-write" : "read-only";
    const run = await runJob(jobFor(task, plan.agent), {
      ...context,
      variant: plan.variant,
      workplace: { project, permissions: permissionsFor(mode, project) },
      progress: () => {},
    });
    requireService(run);
    const { result, outcome } = run;
    const tokens = outcome.usage.inputTokens + outcome.usage.outputTokens;
    return {
      task: task.id,
      kind: task.kind,
      ...plan,
      status: result.status,
      correct: isCorrect(task, run, project),
      converged: !("error" in result),
      tokens: tokens || null,
      usd: tokens ? (costOf(run, context.config) ?? null) : null,
      seconds: run.elapsedMs / 1000,
      toolCalls: outcome.toolCalls,
      ...wasteOf(outcome.commands, Object.keys({ ...BYSTANDERS, ...task.files }), task.relevant),
    };
  } finally {
    rmSync(project, { recursive: true, force: true });
  }
}

export function makeProject(task: EvalTask): string {
  const project = realpathSync(mkdtempSync(join(tmpdir(), "tokenx-eval-")));
  for (const [path, text] of Object.entries({ ...BYSTANDERS, ...task.files })) {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), text);
  }
  return project;
}

function requireService({ result, outcome }: JobRun): void {
  if (!("failure" in outcome && "error" in result)) return;
  const { cause } = outcome.failure;
  if (cause === "timeout" || cause === "empty") return;
  const isPassing = cause === "failed" || cause === 429 || Number(cause) >= 500;
  throw new TokenXError(isPassing ? "service_busy" : "service_failed", result.error);
}
