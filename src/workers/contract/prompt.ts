import { composeBrief, composeContract } from "../../agents/contract/compose.ts";
import { asList } from "../../agents/contract/job.ts";
import { FLASH_TUNING } from "../../agents/contract/wording.ts";
import { type Job, needsPacket, workerOf } from "./job.ts";

/** What a worker can do in this run. */
export type Means = "text" | "read" | "write";

/** How much of the prompt is sent. Only the evaluation chooses; each adds a block to the last. */
export const VARIANTS = ["plain", "contract", "tuned"] as const;
export type Variant = (typeof VARIANTS)[number];

export function composeWorkerPrompt(
  job: Job,
  means: Means,
  variant: Variant = job.agent === "flash" ? "tuned" : "contract",
): string {
  const worker = workerOf(job.agent);
  const criteria = asList(job.acceptance_criteria).map((text, index) => `${index + 1}. ${text}`);
  return [
    variant !== "plain" && composeContract({ role: worker, worker, policy: job.policy }),
    variant === "tuned" && FLASH_TUNING,
    MEANS_TEXT[means],
    replyForm(job),
    `\n${composeBrief({ ...job, acceptance_criteria: criteria })}`,
    job.evidence_packet && `EVIDENCE_PACKET: ${JSON.stringify(job.evidence_packet)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

const MEANS_TEXT: Record<Means, string> = {
  text: "You have no tools and see only this text. Give any change as a unified diff.",
  read: "The files are read-only. Give any change as a unified diff.",
  write: "",
};

// In words as well as in a schema, since DeepSeek silently ignores a parameter that it does not know.
function replyForm(job: Job): string {
  const isFlash = job.agent === "flash";
  const packetWhen = needsPacket(job) ? "always" : "for ESCALATE_TO_PRO, else null";
  return [
    "Your last message is one JSON object:",
    `"status": "DONE", "BLOCKED"${isFlash ? ' or "ESCALATE_TO_PRO"' : ""}`,
    '"answer": your result, as text',
    asList(job.acceptance_criteria).length > 0 &&
      '"criteria": for each criterion {"number", "status", "evidence"}. Its status is "VERIFIED" (you saw it hold), "FAILED", "PARENT" (the caller must check it) or "UNVERIFIED" (as is a visual one with no render)',
    '"blocked": for BLOCKED {"obstacle", "why", "needed"}, else null',
    isFlash &&
      `"EVIDENCE_PACKET" (${packetWhen}): the texts "summary" and "recommended_next_step", and the lists of texts "relevant_files", "observations", "hypotheses", "eliminated" and "open_questions"`,
  ]
    .filter(Boolean)
    .join("\n");
}
