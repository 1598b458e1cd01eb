import { spawnSync } from "node:child_process";
import { codexBinary } from "../codex/binary.ts";
import { type CommandLine, findFlag, flagsNamed, settingKey } from "../codex/command-line.ts";

/** These send the work to a server or a provider that TokenX does not route. */
const ELSEWHERE = ["remote", "remote-auth-token-env", "cloud", "env", "oss", "local-provider"];
/** Remote mode refuses these, or drops a part of them without a word. */
const NOT_REMOTE = ["profile", "add-dir", "worktree", "no-daemon"];
const NOT_REMOTE_SETTINGS = /^sandbox_workspace_write(\.writable_roots)?$/;
/** Remote mode refuses to change the permissions of a thread that it resumes or forks. */
const PERMISSIONS = [
  ...["sandbox", "ask-for-approval", "approve-for-me"],
  ...["yolo", "dangerously-bypass-approvals-and-sandbox"],
];
const PERMISSION_SETTINGS = /^(sandbox_|approval|(default_)?permissions|network)/;

/** Each of these gives the first flag that its launcher cannot honour, if there is one. */
export function unsupportedInUi(line: CommandLine): string | undefined {
  const reopens = line.command.length > 0;
  const setting = flagsNamed(line, "config")
    .map(settingKey)
    .find((key) => NOT_REMOTE_SETTINGS.test(key) || (reopens && PERMISSION_SETTINGS.test(key)));
  const flags = [...ELSEWHERE, ...NOT_REMOTE, ...(reopens ? PERMISSIONS : [])];
  return firstOf(line, flags) ?? (setting && `-c ${setting}`);
}

export const unsupportedInExec = (line: CommandLine): string | undefined =>
  firstOf(line, ELSEWHERE);

export function unsupportedInAppServer(line: CommandLine): string | undefined {
  const transport = findFlag(line, "listen")?.value ?? "stdio://";
  return line.unknown ?? (transport === "stdio://" ? undefined : "--listen");
}

function firstOf(line: CommandLine, names: string[]): string | undefined {
  const found = findFlag(line, ...names);
  return line.unknown ?? (found && `--${found.flag}`);
}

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
