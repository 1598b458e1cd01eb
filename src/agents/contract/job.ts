import * as z from "zod/mini";
import { TokenXError } from "../../domain/errors.ts";
import { POLICIES, type Policy, ROLE_RIGHTS, ROLES } from "../../domain/roles.ts";
import { validate } from "../../domain/validate.ts";

/** In characters, or in items for a list. */
export const JOB_LIMITS = { task: 16_000, context: 32_000, text: 2_000, items: 100 };

const text = (max: number) => z.string().check(z.trim(), z.minLength(1), z.maxLength(max));
const list = () =>
  z.union(
    [text(JOB_LIMITS.text), z.array(text(JOB_LIMITS.text)).check(z.maxLength(JOB_LIMITS.items))],
    `expected a text of up to ${JOB_LIMITS.text} characters, or a list of up to ${JOB_LIMITS.items}`,
  );

/** The fields that children and workers share. A list may be given as one string. */
export const briefShape = {
  task: text(JOB_LIMITS.task),
  context: z.optional(z.string().check(z.trim(), z.maxLength(JOB_LIMITS.context))),
  allowed_files: z.optional(list()),
  verification_commands: z.optional(list()),
  expected_evidence: z.optional(list()),
  policy: z.optional(z.enum(POLICIES)),
  acceptance_criteria: z.optional(list()),
  verification_owner: z.optional(z.enum(["CHILD", "PARENT", "SHARED"])),
  stopping_condition: z.optional(text(JOB_LIMITS.text)),
};

export const assignmentShape = { role: z.enum(ROLES), ...briefShape };

const assignmentSchema = z.strictObject(assignmentShape);

export type Brief = z.infer<z.ZodMiniObject<typeof briefShape>>;
export type AssignmentFields = z.infer<typeof assignmentSchema>;

export const asList = (value: string | string[] | undefined): string[] => [value ?? []].flat();

export function parseAssignment(input: unknown): AssignmentFields {
  const fields = validate("The assignment", assignmentSchema, input);
  const writes = ROLE_RIGHTS[fields.role].patches;
  if (writes !== asList(fields.allowed_files).length > 0) {
    const fault = writes
      ? "needs allowed_files"
      : "changes no file, so it takes no allowed_files; name paths in the task";
    throw new TokenXError("invalid_input", `A ${fields.role} ${fault}.`);
  }
  requireReactFields(fields.policy, fields);
  return fields;
}

export function requireReactFields(policy: Policy | undefined, brief: Brief): void {
  if (policy !== "REACT") return;
  const names = ["acceptance_criteria", "verification_owner", "stopping_condition"] as const;
  const missing = names.filter((name) => asList(brief[name]).length === 0);
  if (missing.length > 0) {
    throw new TokenXError("invalid_input", `Policy REACT needs ${missing.join(", ")}.`);
  }
}
