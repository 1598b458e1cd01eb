/** A failure whose message names the cause for the user. Only its code may be logged. */
export class TokenXError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** A code that is safe to log: messages can quote a prompt or a path. */
export function errorCode(error: unknown): string {
  const code = (error as { code?: unknown } | undefined)?.code;
  if (typeof code === "string") return code;
  return error instanceof Error ? error.name : "unknown";
}

export const errorMessage = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
