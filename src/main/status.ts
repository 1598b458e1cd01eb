import { errorCode, errorMessage } from "../domain/errors.ts";
import { runStatus, type StatusFlags } from "../report/status/command.ts";

/** Runs in the report's helper threads, which want a small bundle too. */
export const helpScan = async (): Promise<void> =>
  (await import("../report/scan-share.ts")).runHelper();

export function printStatus(flags: StatusFlags): void {
  try {
    runStatus(flags);
  } catch (error) {
    // A reader such as `head` may leave early.
    if (errorCode(error) === "EPIPE") return;
    console.error(`tokenx: ${errorMessage(error)}`);
    process.exitCode = 1;
  }
}
