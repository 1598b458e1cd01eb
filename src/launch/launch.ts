import { type CommandLine, findFlag, readCommandLine } from "../codex/command-line.ts";
import { isOffForRun } from "../codex/off-switch.ts";
import { loadConfig } from "../config/load.ts";
import { errorMessage } from "../domain/errors.ts";
import { mendBeforeLaunch } from "../install/guard-status.ts";
import { cannotHonour, fallBack, fallBackInUi } from "./fallback.ts";
import { type Ending, endAs, runPlain, tell } from "./foreground.ts";
import { serveStdio } from "./relay/stdio.ts";
import {
  namesAppServer,
  namesSubcommand,
  unsupportedInAppServer,
  unsupportedInTurns,
} from "./support.ts";
import { withoutDaemon } from "./switched-off.ts";

type Launcher = "codex" | "exec" | "app-server";

/** Runs one of the launchers, and ends as Codex ended. */
export async function launch(launcher: Launcher, rest: string[]): Promise<void> {
  try {
    endAs(await run(launcher === "codex" ? rest : [launcher, ...rest]));
  } catch (error) {
    tell(`tokenx: ${errorMessage(error)}`);
    endAs(1);
  }
}

async function run(args: string[]): Promise<Ending> {
  const line = readCommandLine(args);
  if (isOffForRun()) return runPlain(withoutDaemon(line));
  if (findFlag(line, "help", "version") || !isEnabled()) return runPlain(args);
  const unless = (flag: string | undefined, routed: (line: CommandLine) => Promise<Ending>) =>
    flag ? fallBack(line, cannotHonour(flag)) : mendBeforeLaunch().then(() => routed(line));

  if (namesAppServer(line)) {
    const runsNoTurn =
      (line.operands.length > 1 && !line.unknown) || findFlag(line, "print-startup-config");
    return runsNoTurn ? runPlain(args) : unless(unsupportedInAppServer(line), serveStdio);
  }
  const [command, subcommand] = line.command.map(({ value }) => value);
  if (subcommand === "help" || namesSubcommand(line)) return runPlain(args);
  if (command !== "exec" && command !== "e" && command !== "review") {
    const flag = unsupportedInTurns(line);
    if (flag) return fallBackInUi(line, cannotHonour(flag));
    await mendBeforeLaunch();
    return (await import("./ui/run.ts")).runInteractive(line);
  }
  const { launchExec } = await import("./exec/run.ts");
  return unless(unsupportedInTurns(line), () =>
    launchExec(command === "review" ? asExec(line) : line),
  );
}

/** `codex review` is `codex exec review` with fewer flags. */
const asExec = ({ args, command }: CommandLine): CommandLine =>
  readCommandLine(args.toSpliced(command[0]?.places[0] ?? 0, 0, "exec"));

// A broken config must not keep Codex from starting; each turn's notice names the fault.
function isEnabled(): boolean {
  try {
    return loadConfig().enabled;
  } catch {
    return true;
  }
}
