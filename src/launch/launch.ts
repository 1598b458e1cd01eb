import { type CommandLine, findFlag, readCommandLine } from "../codex/command-line.ts";
import { isOffForRun } from "../codex/off-switch.ts";
import { loadConfig } from "../config/load.ts";
import { errorMessage } from "../domain/errors.ts";
import { codexHome } from "../system/paths.ts";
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
  // Codex's processes may start in a thread's folder, where a relative path leads elsewhere.
  if (process.env.CODEX_HOME) process.env.CODEX_HOME = codexHome();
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
  if (findFlag(line, "help", "version") || !isEnabled() || runsNoTurn(line)) return runPlain(args);
  const isServer = namesAppServer(line);
  const command = line.command[0]?.value ?? "";
  const isUi = !isServer && !["exec", "e", "review"].includes(command);
  const flag = isServer ? unsupportedInAppServer(line) : unsupportedInTurns(line);
  if (flag) {
    const { cannotHonour, fallBack, fallBackInUi } = await import("./fallback.ts");
    return (isUi ? fallBackInUi : fallBack)(line, cannotHonour(flag));
  }
  if (isServer) return serveStdio(line);
  await (await import("../install/guard-status.ts")).mendBeforeLaunch();
  if (isUi) return (await import("./ui/run.ts")).runInteractive(line);
  const { launchExec } = await import("./exec/run.ts");
  return launchExec(command === "review" ? asExec(line) : line);
}

const runsNoTurn = (line: CommandLine): boolean =>
  namesAppServer(line)
    ? (line.operands.length > 1 && !line.unknown) || !!findFlag(line, "print-startup-config")
    : line.command[1]?.value === "help" || namesSubcommand(line);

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
