import type { CommandWork } from "./work.ts";

/** Undefined where the check did not run to a verdict. */
export function checkPassed(
  { exitIsChecks }: CommandWork,
  exitCode: number,
  output: string,
): boolean | undefined {
  // The shell's own codes: not runnable, not found, or killed. 124 is `timeout`'s.
  if (exitCode < 0 || exitCode >= 124) return undefined;
  if (exitIsChecks) return exitCode === 0;
  return !FAILURE.test(output.slice(-SUMMARY_CHARS));
}

const SUMMARY_CHARS = 2_000;

/** How test runners, compilers and linters sum up a failure. A count of none is no match. */
const FAILURE =
  /\b[1-9]\d* (tests? )?(failed|failing|failures?|errors?)\b|\b([Ff]ail|Failed:|Failures:|Errors:) +[1-9]|\bFAIL(ED|URES?)?\b(?!:? +0)|^not ok\b|\berror( [A-Z]+\d+|\[E\d+\])?: |^npm (ERR!|error)|^make.*\*\*\*|^Traceback|\bAssertionError\b|\.go:\d+:\d+: /m;
