import { resolve } from "node:path";
import { codexBinary } from "./binary.ts";
import {
  type CommandLine,
  flagsNamed,
  PROFILE_KEY,
  readCommandLine,
  settingKey,
  spell,
} from "./command-line.ts";
import { hostProcess } from "./host-process.ts";

/** The Codex process, running or about to start, whose settings apply to an event. */
export interface CodexRun {
  cwd: string;
  /** Its flags that change settings, as typed. Undefined for the Codex that started this process. */
  flags?: string[] | undefined;
  /** The id of the thread's model provider, where the door knows it. */
  provider?: string | undefined;
  /** The thread's transcript, where Codex has named it. */
  transcript?: string | null | undefined;
  threadId?: string | undefined;
  /** With `flags`: the thread runs in an app server, not in `codex exec`. */
  appServer?: boolean;
  /** This process is Codex's MCP server, and so has only a part of its environment. */
  resident?: boolean;
}

export interface ResolvedRun {
  cwd: string;
  flags: string[];
  binary: string;
}

export function resolveRun({ cwd, flags }: CodexRun): ResolvedRun {
  const host = flags ? undefined : hostProcess();
  const args = flags ?? host?.args ?? [];
  return {
    cwd: resolve(cwd),
    flags: args.length > 0 ? settingFlags(readCommandLine(args)) : [],
    binary: host?.binary ?? codexBinary(),
  };
}

/** The words of a command line that belong in `CodexRun.flags`. */
export const settingFlags = (line: CommandLine): string[] =>
  flagsNamed(line, ...SETTING_FLAGS).flatMap((word) =>
    word.flag === "config" && settingKey(word) === PROFILE_KEY
      ? ["-p", word.value.slice(PROFILE_KEY.length + 1).replaceAll('"', "")]
      : spell(line, [word]),
  );

/** Whether this key of Codex's config can change where text goes, or on whose account. */
export const isAccountKey = (key: string): boolean =>
  /^"?(model_providers|\w+_base_url|forced_|cli_auth|profile)/.test(key);

const SETTING_FLAGS = "config profile enable disable ignore-user-config oss local-provider".split(
  " ",
);
