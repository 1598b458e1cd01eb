import * as z from "zod/mini";
import { errorCode, errorMessage, TokenXError } from "../../domain/errors.ts";
import { validate } from "../../domain/validate.ts";
import { requireWorkers } from "../admit.ts";
import { AGENTS } from "../contract/job.ts";
import { VARIANTS } from "../contract/prompt.ts";
import { INTERRUPTED_EXIT_CODE, onInterrupt } from "../interrupt.ts";
import { requireCompanyPolicy } from "../policy/policy.ts";
import type { JobContext } from "../run.ts";
import { sandboxFault } from "../sandbox/check.ts";
import { printable } from "../view.ts";
import { summarize } from "./summary.ts";
import { TASKS } from "./tasks.ts";
import { runTrial, type Trial, type TrialPlan } from "./trial.ts";
import { formatSummary } from "./view.ts";

const count = (max: number, value: number) =>
  z._default(z.int().check(z.gte(1), z.lte(max)), value);

const flagsSchema = z.object({
  agent: z.optional(z.enum(AGENTS)),
  task: z.optional(z.array(z.enum(TASKS.map(({ id }) => id)))),
  repeats: count(50, 3),
  jobs: count(16, 4),
  list: z.optional(z.boolean()),
  json: z.optional(z.boolean()),
});

type Flags = z.infer<typeof flagsSchema>;

const MAX_FAILURES_IN_A_ROW = 5;

/** `tokenx eval`. Runs that were paid for are reported even when it stops early. */
export async function runEval(
  input: object,
  { config, store }: Pick<JobContext, "config" | "store">,
): Promise<void> {
  const flags = validate("The command", flagsSchema, input);
  if (flags.list) return list(flags);
  const key = requireWorkers(config);
  const policy = await requireCompanyPolicy(config, { cwd: process.cwd(), flags: [] });
  const fault = sandboxFault();
  if (fault) throw new TokenXError("no_sandbox", `Workers cannot run commands here: ${fault}`);

  const plans = plansFor(flags);
  console.error(
    `${plans.length} paid runs at ${config.workers.baseUrl}. Ctrl-C stops and reports.`,
  );
  const signal = onInterrupt();
  const { trials, error } = await runAll(plans, flags.jobs, (plan) =>
    runTrial(plan, { config, store, key, policy, signal }),
  );
  const summaries = summarize(trials);
  const unscored = plans.length - trials.length;
  if (flags.json) console.log(JSON.stringify({ summaries, unscored, runs: trials }, null, 2));
  else if (trials.length > 0) console.log(summaries.map(formatSummary).join("\n\n"));
  if (unscored === 0) return;
  console.error(printable(`tokenx: ${unscored} of ${plans.length} runs are not scored. ${error}`));
  process.exitCode = signal.aborted ? INTERRUPTED_EXIT_CODE : 1;
}

const chosenTasks = ({ task }: Flags) => TASKS.filter(({ id }) => task?.includes(id) ?? true);

function list(flags: Flags): void {
  const tasks = chosenTasks(flags).map(({ id, kind, task }) => ({ id, kind, task }));
  const lines = tasks.map(({ id, kind, task }) => `${id.padEnd(21)}${kind.padEnd(8)}${task}`);
  console.log(flags.json ? JSON.stringify(tasks, null, 2) : lines.join("\n"));
}

// A task's variants run side by side, so that a slow hour or an early stop falls on all alike.
const plansFor = (flags: Flags): TrialPlan[] =>
  Array.from({ length: flags.repeats }, (_, index) => index + 1).flatMap((repeat) =>
    chosenTasks(flags).flatMap((task) =>
      (flags.agent ? [flags.agent] : AGENTS).flatMap((agent) =>
        VARIANTS.map((variant) => ({ task, agent, variant, repeat })),
      ),
    ),
  );

async function runAll(
  plans: TrialPlan[],
  jobs: number,
  run: (plan: TrialPlan) => Promise<Trial>,
): Promise<{ trials: Trial[]; error: string }> {
  const trials: Trial[] = [];
  const queue = [...plans];
  let error = "";
  let failures = 0;
  const drain = async (): Promise<void> => {
    for (let plan = queue.shift(); plan; plan = queue.shift()) {
      try {
        const trial = await run(plan);
        failures = 0;
        const label = `${trials.push(trial)}/${plans.length} ${trial.agent} ${trial.variant}`;
        console.error(`${label} ${trial.task}: ${trial.correct ? "correct" : "wrong"}`);
      } catch (failure) {
        error = errorMessage(failure);
        const isPassing = errorCode(failure) === "service_busy";
        if (!isPassing || ++failures >= MAX_FAILURES_IN_A_ROW) queue.length = 0;
      }
    }
  };
  await Promise.all(Array.from({ length: jobs }, drain));
  return { trials, error };
}
