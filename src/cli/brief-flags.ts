import type { Command } from "commander";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The flags for the fields that children and workers share. */
export const addBriefFlags = (command: Command): Command =>
  command
    .option("--context <text>", "what the agent cannot find for itself")
    .option("--allowed-files <path>", "a file or folder that it may change (repeatable)", collect)
    .option("--verification-commands <command>", "a check to run (repeatable)", collect)
    .option("--expected-evidence <text>", "what the result must show (repeatable)", collect)
    .option(
      "--policy <policy>",
      "FAST (a lookup), REACT (a clear change), SPEC (a bug or review) or DEEP (design)",
      (value) => value.toUpperCase(),
    )
    .option("--acceptance-criteria <text>", "for REACT: what must be true (repeatable)", collect)
    .option(
      "--verification-owner <owner>",
      "for REACT: who checks the result: CHILD (the agent), PARENT (you) or SHARED",
      (value) => value.toUpperCase(),
    )
    .option("--stopping-condition <text>", "for REACT: when to stop");

/** Commander's `allowedFiles` back to the field `allowed_files`. */
export const toFields = (options: object): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(options).map(([key, value]) => [
      key.replace(/[A-Z]/g, "_$&").toLowerCase(),
      value,
    ]),
  );
