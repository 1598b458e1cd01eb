import { type CommandLine, findFlag, respell } from "../codex/command-line.ts";
import { namesSubcommand } from "./support.ts";

/**
 * The arguments of a run under `TOKENX_OFF`. The UI's hooks would run in Codex's daemon, which
 * other runs share and which does not get this one's variables.
 */
export function withoutDaemon(line: CommandLine): string[] {
  const [command] = line.command;
  const isUi = command ? ["resume", "fork"].includes(command.value) : !namesSubcommand(line);
  const hasServer = findFlag(line, "no-daemon", "remote", "cloud", "help", "version");
  return isUi && !hasServer && !line.unknown ? respell(line, [], ["--no-daemon"]) : line.args;
}
