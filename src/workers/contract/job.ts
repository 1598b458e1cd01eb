import * as z from "zod/mini";
import { asList, briefShape, requireReactFields } from "../../agents/contract/job.ts";
import { type DeepSeekWorker, requireReach } from "../../agents/matrix.ts";
import { TokenXError } from "../../domain/errors.ts";
import { POLICIES } from "../../domain/roles.ts";
import { validate } from "../../domain/validate.ts";
import { packetSchema } from "./packet.ts";

export const AGENTS = ["flash", "pro"] as const;
export type Agent = (typeof AGENTS)[number];

export const jobSchema = z.strictObject({
  agent: z.enum(AGENTS),
  ...briefShape,
  policy: z.enum(POLICIES),
  evidence_packet: z.optional(packetSchema),
});

export type Job = z.infer<typeof jobSchema>;

export const workerOf = (agent: Agent): DeepSeekWorker => `deepseek_${agent}`;

export function parseJob(input: unknown): Job {
  const job = validate("The job", jobSchema, input);
  requireReach(workerOf(job.agent), job.policy);
  requireReactFields(job.policy, job);
  if (job.evidence_packet && job.agent !== "pro") {
    throw new TokenXError("invalid_input", "An evidence_packet is for the agent pro.");
  }
  return job;
}

/** Without a policy Flash gets FAST, and Pro gets REACT with the task as its criterion. */
export function parseStandaloneJob(input: Record<string, unknown>): Job {
  if (input.policy !== undefined) return parseJob(input);
  const job = parseJob({ ...input, policy: "FAST" });
  if (job.agent === "flash") return job;
  return {
    verification_owner: "PARENT",
    stopping_condition: "The answer meets the criteria.",
    ...job,
    acceptance_criteria: asList(job.acceptance_criteria).length
      ? job.acceptance_criteria
      : job.task,
    policy: "REACT",
  };
}

/** An exploration's whole product is its evidence. */
export const needsPacket = ({ agent, policy }: Job): boolean =>
  requireReach(workerOf(agent), policy) === "exploration";
