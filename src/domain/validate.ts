import type * as z from "zod/mini";
import englishMessages from "zod/v4/locales/en.js";
import { TokenXError } from "./errors.ts";

/** Returns the parsed value, or throws one error that names each bad key and what it expects. */
export function validate<T>(what: string, schema: z.ZodMiniType<T>, value: unknown): T {
  const result = schema.safeParse(value, {
    error: (issue) => englishMessages().localeError(issue),
  });
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  throw new TokenXError("invalid_input", `${what} is invalid. ${faults.join("; ")}.`);
}
