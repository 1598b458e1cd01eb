import { asList } from "../agents/contract/job.ts";
import type { Config } from "../config/schema.ts";
import { errorCode } from "../domain/errors.ts";
import { recordCall } from "../store/calls.ts";
import type { Store } from "../store/store.ts";
import type { TurnRef } from "../store/turns.ts";
import { log } from "../system/log.ts";
import { callAgent } from "./agent.ts";
import { type CallOutcome, type CallRequest, pairOf, type Workplace } from "./call.ts";
import { type Changes, describeChanges } from "./changes.ts";
import type { Job } from "./contract/job.ts";
import { composeWorkerPrompt, type Means, type Variant } from "./contract/prompt.ts";
import { type Malformed, type Report, readReply } from "./contract/reply.ts";
import { replySchema } from "./contract/reply-schema.ts";
import { describeFailure } from "./failure.ts";
import { withoutKey } from "./key.ts";
import { confine } from "./policy/confine.ts";
import { canWrite } from "./sandbox/permissions.ts";

export interface JobContext extends Pick<CallRequest, "key" | "policy" | "signal" | "progress"> {
  config: Config;
  store: Store;
  /** Absent for a standalone job. */
  workplace?: Workplace | undefined;
  /** Absent on the command line. */
  turn?: TurnRef;
  variant?: Variant;
}

export type JobResult = (Report | Malformed | { status: "FAILED"; error: string }) & Changes;

export interface JobRun {
  result: JobResult;
  outcome: CallOutcome;
  model: string;
  means: Means;
  elapsedMs: number;
}

const HEARTBEAT_MS = 15_000;
const MAX_PROGRESS_CHARS = 120;

/** Runs a job that has been admitted, and enters its usage in the ledger. */
export async function runJob(job: Job, context: JobContext): Promise<JobRun> {
  const { config, key, policy, signal, variant } = context;
  const workplace = context.workplace && confine(job, context.workplace, context);
  const means = workplace ? (canWrite(workplace.permissions) ? "write" : "read") : "text";
  const pair = pairOf(job, config);
  const start = performance.now();
  const elapsed = (): number => Math.round(performance.now() - start);
  const progress = (message: string): void =>
    context.progress(
      `${job.agent} ${Math.round(elapsed() / 1000)}s: ${oneLine(withoutKey(message, key))}`,
    );
  const prompt = composeWorkerPrompt(job, means, variant);
  const request = { pair, prompt, schema: replySchema(job), key, config, policy, signal, progress };

  progress(`started on ${pair.model}`);
  const heartbeat = setInterval(progress, HEARTBEAT_MS, "working");
  const outcome = await call(request, workplace).finally(() => clearInterval(heartbeat));
  await record(request, outcome, context);
  const reply =
    "failure" in outcome
      ? ({ status: "FAILED", error: describeFailure(outcome.failure, config, key) } as const)
      : readReply(withoutKey(outcome.text, key), job, means);
  const changes =
    workplace && describeChanges(outcome.patched, asList(job.allowed_files), workplace.project);
  return {
    result: { ...reply, ...changes },
    outcome,
    model: pair.model,
    means,
    elapsedMs: elapsed(),
  };
}

const oneLine = (text: string): string => text.slice(0, MAX_PROGRESS_CHARS).replace(/\s+/g, " ");

const call = async (
  request: CallRequest,
  workplace: Workplace | undefined,
): Promise<CallOutcome> =>
  workplace
    ? callAgent(request, workplace)
    : (await import("./standalone.ts")).callStandalone(request);

// The work is done and paid for, so a store that fails must not cost the caller its result.
async function record(
  { pair, progress }: CallRequest,
  { usage }: CallOutcome,
  { store, turn = { sessionId: "", turnId: "" } }: JobContext,
): Promise<void> {
  if (usage.inputTokens + usage.outputTokens === 0) return;
  try {
    recordCall(store, turn, { kind: "worker", pair, usage });
  } catch (error) {
    progress("its usage could not be recorded; run `tokenx doctor`");
    await log("worker-unrecorded", { code: errorCode(error) });
  }
}
