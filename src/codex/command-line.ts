import { type ParseArgsConfig, parseArgs } from "node:util";

/** A flag or a plain word, with the places in the command line that it takes up. */
export interface Word {
  /** A flag's long name; undefined for a plain word. */
  flag?: string;
  value: string;
  places: number[];
}

export interface CommandLine {
  args: string[];
  /** Such as `["exec", "resume"]`. Only the subcommands that a launcher routes are recognized. */
  command: Word[];
  flags: Word[];
  operands: Word[];
  /** The first flag that this release of TokenX does not know, or that lacks its value. */
  unknown: string | undefined;
  /** The place of `--`, or the end. */
  flagsEnd: number;
}

const VALUED = `config:c image:i model:m profile:p sandbox:s cd:C ask-for-approval:a
  output-last-message:o enable disable remote remote-auth-token-env env local-provider add-dir
  thread-source cyber-access-program output-schema color base commit title listen code-mode-host
  startup-client-info cloud-skills-snapshot`;
const BARE = `help:h version:V strict-config cloud oss approve-for-me yolo worktree search
  dangerously-bypass-approvals-and-sandbox dangerously-bypass-hook-trust no-alt-screen no-daemon
  last all include-non-interactive skip-git-repo-check trust ephemeral ignore-user-config
  ignore-rules json experimental-json uncommitted stdio analytics-default-enabled
  startup-sign-out print-startup-config`;

const optionsOf = (table: string, type: string) =>
  table.split(/\s+/).map((entry) => {
    const [name, short] = entry.split(":");
    return [name, short ? { type, short } : { type }];
  });
const OPTIONS: NonNullable<ParseArgsConfig["options"]> = Object.fromEntries([
  ...optionsOf(VALUED, "string"),
  ...optionsOf(BARE, "boolean"),
]);

const SUBCOMMANDS: Record<string, string[]> = {
  "": ["exec", "e", "resume", "fork", "review"],
  exec: ["resume", "fork", "review", "help"],
  e: ["resume", "fork", "review", "help"],
};

/** Reads Codex's command line as Codex does, and judges nothing: Codex reports what is wrong. */
export function readCommandLine(args: string[]): CommandLine {
  const line: CommandLine = {
    args,
    command: [],
    flags: [],
    operands: [],
    unknown: undefined,
    flagsEnd: args.length,
  };
  const { tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  let images: Word | undefined;
  for (const token of tokens) {
    const { index } = token;
    if (token.kind === "option-terminator") {
      line.flagsEnd = index;
      images = undefined;
    } else if (token.kind === "option") {
      const apart = token.inlineValue === false;
      const type = OPTIONS[token.name]?.type;
      const lacksValue = token.value === undefined || (apart && /^-./.test(token.value));
      if (!type || (type === "string" && lacksValue)) line.unknown ??= token.rawName;
      const value = apart ? token.value : token.value?.replace(/^=/, "");
      const places = apart ? [index, index + 1] : [index];
      const word = { flag: token.name, value: value ?? "", places };
      line.flags.push(word);
      // `-i` takes every word that follows it, except under `exec resume` and `exec fork`.
      images = token.name === "image" && apart && line.command.length < 2 ? word : undefined;
    } else if (images) {
      images.places.push(index);
    } else {
      const path = line.command.map(({ value }) => value).join(" ");
      const leads = index < line.flagsEnd && line.operands.length === 0;
      const list = leads && SUBCOMMANDS[path]?.includes(token.value) ? "command" : "operands";
      line[list].push({ value: token.value, places: [index] });
    }
  }
  return line;
}

export const flagsNamed = ({ flags }: CommandLine, ...names: string[]): Word[] =>
  flags.filter(({ flag }) => names.includes(flag ?? ""));

/** The last use of any of these flags. */
export const findFlag = (line: CommandLine, ...names: string[]): Word | undefined =>
  flagsNamed(line, ...names).at(-1);

/** The key that a `-c key=value` sets. */
export const settingKey = ({ value }: Word): string => value.split("=", 1)[0]?.trim() ?? "";

/** The words as they were typed. */
export const spell = ({ args }: CommandLine, words: Word[]): string[] =>
  words.flatMap(({ places }) => places.map((place) => args[place] ?? ""));

/** The command line less some words, with others added after its last subcommand. */
export function respell(line: CommandLine, removed: Word[], added: string[]): string[] {
  const gone = new Set(removed.flatMap(({ places }) => places));
  const start = (line.command.at(-1)?.places[0] ?? -1) + 1;
  const kept = (from: number, to?: number): string[] =>
    line.args.slice(from, to).filter((_, offset) => !gone.has(from + offset));
  return [...kept(0, start), ...added, ...kept(start)];
}

/**
 * An app server refuses `-p`. The relay applies the profile, and names it under this key, which Codex
 * ignores, for the hooks and tools that read the server's command line.
 */
export const PROFILE_KEY = "desktop.tokenx-profile";

/** The arguments of an app server with the same settings. The UI hands few of them on itself. */
export function serverArgs(line: CommandLine, weaker: string[] = []): string[] {
  const profile = findFlag(line, "profile")?.value;
  return [
    "app-server",
    ...weaker,
    ...spell(line, flagsNamed(line, "config", "enable", "disable", "strict-config")),
    ...(profile ? ["-c", `${PROFILE_KEY}=${JSON.stringify(profile)}`] : []),
  ];
}
