import { commandsIn } from "./commands.ts";
import { filesEditedBy } from "./edits.ts";
import { type CheckKind, jobOf } from "./jobs.ts";

/** What a shell line does for a task. */
export interface CommandWork {
  check?: CheckRun | undefined;
  /** The line's exit code is the check's, and not that of a pipe or a search beside it. */
  exitIsChecks: boolean;
  /** Present if it edits files, though it may not name them. */
  edited?: string[] | undefined;
  /** It builds, tests, installs or watches CI, and will end by itself. */
  isSlow: boolean;
}

export interface CheckRun {
  kinds: CheckKind[];
  /** The files, folders or tests that it is limited to. */
  targets: string[];
}

export function workOf(line: string): CommandWork {
  const commands = commandsIn(line).map((command) => ({ ...command, job: jobOf(command.words) }));
  const jobs = commands.flatMap(({ job, inBackground, setsExitCode }) =>
    job && !inBackground ? { ...job, setsExitCode } : [],
  );
  const checks = jobs.filter(({ kind }) => kind !== "fetch" && kind !== "endless");
  const savesOutput = (index: number): boolean =>
    commands[index]?.words[0] === "tee" && !!commands[index - 1]?.job;
  const edits = commands
    .filter((command, index) => !command.job && !savesOutput(index))
    .map(filesEditedBy);
  const others = commands.filter(({ job, setsExitCode }) => !job && setsExitCode);
  const last = commands.at(-1);
  // In `npm run build && node server.js` nothing says that the last program ends.
  const mayGoOn = !!last && !last.job && !ENDS.test(last.words.join(" "));
  return {
    check:
      checks.length > 0
        ? {
            kinds: checks.map(({ kind }) => kind as CheckKind),
            targets: checks.flatMap(({ args }) => targetsIn(args)).slice(0, MAX_TARGETS),
          }
        : undefined,
    exitIsChecks:
      checks.every(({ setsExitCode }) => setsExitCode) &&
      !others.some(({ words }) => SEARCHES.test(words.join(" "))),
    edited: edits.some(Boolean) ? edits.flatMap((files) => files ?? []) : undefined,
    isSlow: jobs.length > 0 && !mayGoOn && jobs.every(({ kind }) => kind !== "endless"),
  };
}

const MAX_TARGETS = 16;

/** These fail when they find nothing, or a difference. */
const SEARCHES =
  /^(rg|[ef]?grep|ag|find|fd|ls|test|\[|diff|cmp|which|command|git (grep|diff))( |$)/;
const ENDS =
  /^(tail(?!.* -[a-z]*[fF])|head|tee|cat|echo|printf|true|:|exit|[ef]?grep|rg|sed|awk|sort|uniq|wc|cut|tr|jq|ls|du|git|cd|popd|rm|cp|mv|diff|test|\[|date|Select-\w+)( |$)|^$/;

const targetsIn = (args: string[]): string[] =>
  args
    .filter((arg) => !/^(-|run$|\d+$)/.test(arg))
    .map((arg) => arg.replace(/^\.(\/|$)|\/?\.\.\.$/g, ""))
    .filter(Boolean);
