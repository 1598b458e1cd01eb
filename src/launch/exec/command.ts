import {
  type CommandLine,
  findFlag,
  flagsNamed,
  readCommandLine,
  respell,
  spell,
} from "../../codex/command-line.ts";
import { LIMIT_KEY } from "../../codex/config-types.ts";
import type { Pair } from "../../domain/pairs.ts";
import { type ExecInput, promptSent } from "./input.ts";
import { EFFORT_KEY, pairFlags } from "./settings.ts";

/** One `codex exec` process, before its pair is set. */
export interface ExecCommand {
  line: CommandLine;
  stdin: Buffer | undefined;
  /** What its prompt hook will get. */
  prompt: string;
}

/** The user's command. With a plan the prompt goes on stdin, as an argument may have no room left. */
export function withPlan(line: CommandLine, input: ExecInput, plan?: string): ExecCommand {
  const prompt = promptSent(input);
  if (!plan) return { line, stdin: input.stdin, prompt };
  const whole = `${prompt}\n\n${plan}`;
  const place = input.argument?.places[0];
  const args = place === undefined ? line.args : line.args.with(place, "-");
  return { line: { ...line, args }, stdin: Buffer.from(whole), prompt: whole };
}

/**
 * The command that goes on with a refused turn. A stored thread is resumed, with its prompt and its
 * tool results. A review, an ephemeral run and one in a worktree of its own can only begin again,
 * so only if nothing has happened.
 */
export function continuation(
  first: ExecCommand,
  { threadId, answered }: { threadId?: string | undefined; answered: boolean },
): ExecCommand | undefined {
  const { line } = first;
  if (findFlag(line, "ephemeral", "worktree") || line.command[1]?.value === "review") {
    return answered ? undefined : first;
  }
  if (!threadId) return undefined;
  const kept = line.flags.filter(({ flag }) => !FIRST_RUN_ONLY.includes(flag ?? ""));
  const [exec = 0] = line.command[0]?.places ?? [];
  const before = spell(
    line,
    kept.filter(({ places: [place = 0] }) => place < exec),
  );
  const after = spell(
    line,
    kept.filter(({ places: [place = 0] }) => place > exec),
  );
  const args = [...before, "exec", ...after, "resume", threadId, GO_ON];
  return { line: readCommandLine(args), stdin: undefined, prompt: GO_ON };
}

export function argsFor(
  line: CommandLine,
  { model, effort }: Pair,
  limitTokens: number | undefined,
  execFlags: string[],
): string[] {
  // Every -c moves to the last subcommand, where one more would hide those that came before it.
  const replaced = pairFlags(line);
  const settings = flagsNamed(line, "config").filter((word) => !replaced.includes(word));
  const pair = ["-m", model, ...(effort ? ["-c", `${EFFORT_KEY}=${JSON.stringify(effort)}`] : [])];
  const limit = limitTokens ? ["-c", `${LIMIT_KEY}=${limitTokens}`] : [];
  const args = respell(
    line,
    [...replaced, ...settings],
    [...spell(line, settings), ...pair, ...limit],
  );
  const [exec = 0] = readCommandLine(args).command[0]?.places ?? [];
  return args.toSpliced(exec + 1, 0, ...execFlags);
}

/** `exec resume` needs a prompt, and some providers refuse an empty one. */
const GO_ON = "Continue.";
const FIRST_RUN_ONLY = ["image", "last", "all", "thread-source"];
