import { asList } from "../../agents/contract/job.ts";
import { type Job, needsPacket } from "./job.ts";

export const CRITERION_STATUSES = ["VERIFIED", "FAILED", "PARENT", "UNVERIFIED"] as const;

export const statusesFor = ({ agent }: Job): ("DONE" | "BLOCKED" | "ESCALATE_TO_PRO")[] =>
  agent === "flash" ? ["DONE", "BLOCKED", "ESCALATE_TO_PRO"] : ["DONE", "BLOCKED"];

/** The reply form as a strict JSON schema: every field required, and no limits, which strict mode lacks. */
export function replySchema(job: Job): Record<string, unknown> {
  return object({
    status: { ...TEXT, enum: statusesFor(job) },
    answer: TEXT,
    ...(asList(job.acceptance_criteria).length > 0 && { criteria: listOf(CRITERION) }),
    blocked: orNull(object({ obstacle: TEXT, why: TEXT, needed: TEXT })),
    ...(job.agent === "flash" && { EVIDENCE_PACKET: needsPacket(job) ? PACKET : orNull(PACKET) }),
  });
}

const object = (properties: object): Record<string, unknown> => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const listOf = (items: object): object => ({ type: "array", items });
const orNull = (schema: object): object => ({ anyOf: [schema, { type: "null" }] });

const TEXT = { type: "string" };

const CRITERION = object({
  number: { type: "integer" },
  status: { ...TEXT, enum: CRITERION_STATUSES },
  evidence: TEXT,
});

const PACKET = object({
  summary: TEXT,
  relevant_files: listOf(TEXT),
  observations: listOf(TEXT),
  hypotheses: listOf(TEXT),
  eliminated: listOf(TEXT),
  open_questions: listOf(TEXT),
  recommended_next_step: TEXT,
});
