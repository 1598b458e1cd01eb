import type { Caller } from "../codex/mcp-meta.ts";
import { TokenXError } from "../domain/errors.ts";
import { claimPlace, refuseSecrets, requireWorkers } from "./admit.ts";
import { parseJob } from "./contract/job.ts";
import { confine } from "./policy/confine.ts";
import { requireCompanyPolicy } from "./policy/policy.ts";
import { type JobContext, runJob } from "./run.ts";
import { type Approval, approvalOf } from "./sandbox/approval.ts";
import { callerPermissions, canWrite, readOnly } from "./sandbox/permissions.ts";

const WHY_READ_ONLY: Record<Approval, string | undefined> = {
  unasked: undefined,
  asked: "Your edits need the user's approval, which a worker cannot ask for. Make them yourself.",
  unknown: "TokenX cannot tell whether your edits need the user's approval. Make them yourself.",
};

/** A job from a Codex parent. Its place in the turn is taken last, so a refusal costs none. */
export async function delegate(
  input: unknown,
  caller: Caller & Pick<JobContext, "config" | "store" | "signal" | "progress">,
): Promise<string> {
  const { config, store, signal, progress, project, meta } = caller;
  const job = parseJob(input);
  const key = requireWorkers(config);
  refuseSecrets(job, key);
  const own = callerPermissions(meta, project);
  const why = job.agent === "pro" && canWrite(own) ? WHY_READ_ONLY[approvalOf(caller)] : undefined;
  const workplace = { project, permissions: why ? readOnly(own) : own };
  const policy = await requireCompanyPolicy(config, { cwd: project });
  confine(job, workplace, { config, policy });
  claimPlace(store, caller, config);
  const { result, means } = await runJob(job, {
    config,
    store,
    key,
    policy,
    signal,
    progress,
    workplace,
    turn: caller,
  });
  const readOnlyPro = job.agent === "pro" && means === "read";
  const text = JSON.stringify({
    ...result,
    ...(readOnlyPro && { sandbox: "read-only", why_read_only: why }),
  });
  if ("error" in result) throw new TokenXError(`worker_${result.status.toLowerCase()}`, text);
  return text;
}
