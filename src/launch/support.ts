import { spawnSync } from "node:child_process";
import { codexBinary } from "../codex/binary.ts";
import { type CommandLine, findFlag } from "../codex/command-line.ts";

/** These send the work to a server or a provider that TokenX does not route. */
const ELSEWHERE = ["remote", "remote-auth-token-env", "cloud", "env", "oss", "local-provider"];

/** Each of these gives the first flag that its launcher cannot honour, if there is one. */
export function unsupportedInTurns(line: CommandLine): string | undefined {
  const found = findFlag(line, ...ELSEWHERE);
  return unknownFlag(line) ?? (found && `--${found.flag}`);
}

export function unsupportedInAppServer(line: CommandLine): string | undefined {
  const transport = findFlag(line, "listen")?.value ?? "stdio://";
  return unknownFlag(line) ?? (transport === "stdio://" ? undefined : "--listen");
}

/** Only its name, as the word may be a prompt that starts with a dash. */
const unknownFlag = ({ unknown }: CommandLine): string | undefined =>
  unknown?.match(/^[\w-]*/)?.[0];

export const namesAppServer = (line: CommandLine): boolean => leadingWord(line) === "app-server";

/** Asks Codex, so that a subcommand of a later release is never taken for a prompt. */
export function namesSubcommand(line: CommandLine): boolean {
  const word = leadingWord(line);
  if (!/^[a-z][a-z\d-]*$/.test(word)) return false;
  return spawnSync(codexBinary(), ["help", word], { stdio: "ignore" }).status === 0;
}

/** The word that stands where a subcommand would. */
const leadingWord = ({ command, operands: [first], flagsEnd }: CommandLine): string =>
  command.length === 0 && first && (first.places[0] ?? 0) < flagsEnd ? first.value : "";
