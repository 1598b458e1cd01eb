import type { Caller } from "../codex/mcp-meta.ts";
import { callerPermissions } from "../codex/permissions.ts";
import { parseJob } from "../contracts/worker-job.ts";
import { TokenXError } from "../domain/errors.ts";
import { claimPlace, refuseSecrets, requireWorkers } from "./admit.ts";
import { type JobContext, runJob } from "./run.ts";

/** A job from a Codex parent. Its place in the turn is taken last, so a refusal costs none. */
export async function delegate(
  input: unknown,
  caller: Caller & Pick<JobContext, "config" | "signal" | "progress">,
): Promise<string> {
  const { config, signal, progress, project, meta } = caller;
  const job = parseJob(input);
  const key = requireWorkers(config);
  refuseSecrets(job, key);
  const workplace = { project, permissions: callerPermissions(meta, project) };
  claimPlace(caller, config);
  const { result, means } = await runJob(job, {
    ...{ config, key, signal, progress, workplace },
    turn: caller,
  });
  const readOnlyPro = job.agent === "pro" && means === "read";
  const text = JSON.stringify({ ...result, ...(readOnlyPro && { sandbox: "read-only" }) });
  if ("error" in result) throw new TokenXError(`worker_${result.status.toLowerCase()}`, text);
  return text;
}
