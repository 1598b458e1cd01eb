import { errorCode, errorMessage } from "../domain/errors.ts";
import { runStatus, type StatusFlags } from "../report/status/command.ts";

export { helpScan } from "../report/scan-share.ts";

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
