/** Codes and numbers only: never a prompt, a message or a path. */
export type LogFields = Record<string, string | number | boolean | undefined>;

/** Appends a line to TokenX's log. A log that cannot be written never fails the work. */
export async function log(event: string, fields: LogFields = {}): Promise<void> {
  try {
    const { writeLog } = await import("./log-file.ts");
    writeLog(event, fields);
  } catch {}
}
