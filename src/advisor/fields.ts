import * as z from "zod/mini";
import { TokenXError } from "../domain/errors.ts";
import { validate } from "../domain/validate.ts";
import { holdsSecret } from "../prompt/secrets.ts";

export const MAX_EVIDENCE_CHARS = 24_000;
export const MAX_FIELD_CHARS = 4_000;

const within = (limit: number) =>
  z.maxLength(limit, `over the limit of ${limit} characters, so keep only what matters`);
const required = () =>
  z.string().check(within(MAX_FIELD_CHARS), z.trim(), z.minLength(1, "must not be empty"));
const optional = (limit: number) => z.nullish(z.string().check(within(limit)));

export const consultSchema = z.strictObject({
  goal: required(),
  problem: required(),
  evidence: optional(MAX_EVIDENCE_CHARS),
  attempts: optional(MAX_FIELD_CHARS),
  question: optional(MAX_FIELD_CHARS),
  medium_advice_evaluation: optional(MAX_FIELD_CHARS),
});

export type ConsultFields = z.infer<typeof consultSchema>;

export function parseConsult(input: unknown): ConsultFields {
  const fields = validate("The consult", consultSchema, input);
  const [sensitive] = Object.entries(fields).find(([, text]) => text && holdsSecret(text)) ?? [];
  if (!sensitive) return fields;
  throw new TokenXError(
    "sensitive",
    `Nothing was sent: ${sensitive} holds a secret (a key, token or password). Remove it and call again.`,
  );
}
