import type { Policy, Role } from "../../domain/roles.ts";
import { quoteText } from "../../prompt/quote.ts";
import { type DeepSeekWorker, requireReach, type Worker } from "../matrix.ts";
import type { Brief } from "./job.ts";
import { INVARIANTS, PARTIAL_TEXT, POLICY_TEXT, ROLE_TEXT } from "./wording.ts";

export interface Terms {
  role: Role | DeepSeekWorker;
  worker: Worker;
  policy?: Policy | null | undefined;
}

/** The role's invariants, one policy's method and its stop condition. */
export function composeContract({ role, worker, policy }: Terms): string {
  const title = `TokenX contract (template v2). Role: ${role}.`;
  if (!policy) return [title, ROLE_TEXT[role], INVARIANTS].join("\n");
  const reach = requireReach(worker, policy);
  const { method, stop } = reach === "full" ? POLICY_TEXT[policy] : PARTIAL_TEXT[reach];
  return [`${title} Policy: ${policy}.`, ROLE_TEXT[role], INVARIANTS, `${method} ${stop}`].join(
    "\n",
  );
}

const HEADINGS = {
  task: "Task",
  context: "Context",
  allowed_files: "Allowed files",
  verification_commands: "Verification commands",
  expected_evidence: "Expected evidence",
  acceptance_criteria: "Acceptance criteria",
  verification_owner: "Verification owner",
  stopping_condition: "Stopping condition",
} as const;

/** The caller's fields, quoted so that none can pose as a heading or a contract. */
export function composeBrief(brief: Brief): string {
  return Object.entries(HEADINGS)
    .flatMap(([field, heading]) => {
      const value = brief[field as keyof typeof HEADINGS];
      if (!value?.length) return [];
      return `${heading}:${Array.isArray(value) ? quoteList(value) : quoteText(value)}`;
    })
    .join("\n");
}

export const composePrompt = (terms: Terms, brief: Brief): string =>
  `${composeContract(terms)}\n\n${composeBrief(brief)}`;

const quoteList = (items: string[]): string =>
  items.map((item) => `\n-${quoteText(item)}`).join("");
