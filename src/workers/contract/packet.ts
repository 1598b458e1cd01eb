import * as z from "zod/mini";
import { JOB_LIMITS } from "../../agents/contract/job.ts";

const text = () => z.string().check(z.trim(), z.minLength(1), z.maxLength(JOB_LIMITS.task));
const list = () => z.array(text()).check(z.maxLength(JOB_LIMITS.items));

/** What Flash hands to Pro. One schema reads both ends, so Pro accepts whatever Flash may return. */
export const packetSchema = z
  .object({
    summary: text(),
    relevant_files: list(),
    observations: list(),
    hypotheses: list(),
    eliminated: list(),
    open_questions: list(),
    recommended_next_step: text(),
  })
  .check(
    z.refine(
      (packet) => JSON.stringify(packet).length <= JOB_LIMITS.context,
      `expected up to ${JOB_LIMITS.context} characters in all`,
    ),
  );

export type EvidencePacket = z.infer<typeof packetSchema>;
