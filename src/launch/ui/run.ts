import { spawn, spawnSync } from "node:child_process";
import { existsSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { findThread } from "../../codex/app-server/find-thread.ts";
import { codexBinary } from "../../codex/binary.ts";
import { type CommandLine, findFlag, flagsNamed, respell } from "../../codex/command-line.ts";
import { errorCode } from "../../domain/errors.ts";
import {
  attend,
  cannotHonour,
  type Ending,
  fallBack,
  onEndingSignal,
  runPlain,
  tell,
  watchOver,
} from "../foreground.ts";
import { type Clients, serveClients } from "./clients.ts";
import { withFooter } from "./footer.ts";
import { listenPrivately } from "./socket.ts";

/** Leaves the alternate screen and the UI's input modes. */
const RESET_TERMINAL = "\x1b[<u\x1b[?1049l\x1b[?1000;1002;1003;1004;1006;1007;2004l\x1b[?25h";

/** `tokenx codex`: the stock UI in remote mode, with the relay as its server. */
export async function runInteractive(line: CommandLine): Promise<Ending> {
  const folder = resolve(findFlag(line, "cd")?.value ?? ".");
  // Codex has its own words for these faults.
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return runPlain(line.args);
  const obstacle = await findObstacle(line, folder);
  if (obstacle) return fallBack(line.args, obstacle);

  const withLine = await withFooter(line, folder);
  const clients = serveClients(withLine, folder);
  const listener = await listenPrivately(clients.accept).catch(errorCode);
  if (typeof listener === "string") {
    await clients.close();
    return fallBack(line.args, `cannot open its socket (${listener})`);
  }
  // Without -C, remote mode skips the trust prompt and resumes other folders' threads.
  const args = respell(withLine, flagsNamed(withLine, "cd"), [
    "--remote",
    listener.url,
    "-C",
    folder,
  ]);
  const ui = spawn(codexBinary(), args, { stdio: "inherit" });
  const dismissWatcher = watchOver(ui, listener.folder);
  let failure: string | undefined;
  void clients.failure.then((cause) => {
    failure = cause;
    ui.kill();
  });
  // This also outlasts the second hang-up that a shell sends to its jobs.
  let hungUp = false;
  const onHangUp = (): void => {
    hungUp = true;
  };
  process.on("SIGHUP", onHangUp);
  try {
    const ending = await attend(ui);
    // Under plain Codex the daemon would finish the turn.
    if (hungUp || ending === "SIGHUP") return await finishTurns(clients);
    if (typeof ending === "string" && process.stdout.isTTY) resetTerminal();
    if (failure !== undefined) tell(`TokenX: Codex's app server stopped. ${failure}`.trim());
    const threadId = clients.lastThread();
    // Codex's farewell names the socket, which is gone by now.
    if (threadId)
      tell(`TokenX: the relay has closed. To continue, run: tokenx codex resume ${threadId}`);
    return failure === undefined ? ending : 1;
  } finally {
    listener.close();
    dismissWatcher();
    await clients.close();
    process.off("SIGHUP", onHangUp);
  }
}

/** Any other ending signal stops the wait. */
function finishTurns(clients: Clients): Promise<Ending> {
  let release: () => void;
  return new Promise<Ending>((resolve) => {
    release = onEndingSignal((signal) => signal === "SIGHUP" || resolve(signal));
    void clients.finishTurns().then(() => resolve("SIGHUP"));
  }).finally(() => release());
}

// A UI that is killed cannot do this itself.
function resetTerminal(): void {
  process.stdout.write(RESET_TERMINAL);
  spawnSync("stty", ["sane"], { stdio: ["inherit", "ignore", "ignore"] });
}

// Plain Codex asks where a thread from another folder should go on; remote mode cannot ask.
async function findObstacle(line: CommandLine, folder: string): Promise<string | undefined> {
  if (process.platform === "win32") return "the relay needs Unix sockets";
  if (line.command.length === 0 || findFlag(line, "cd")) return undefined;
  if (findFlag(line, "all")) return `${cannotHonour("--all")} unless -C names the folder`;
  const name = findFlag(line, "last") ? undefined : line.operands[0]?.value;
  const thread = name ? await findThread(line, { name }).catch(() => undefined) : undefined;
  if (!thread || (existsSync(thread.cwd) && realpathSync(thread.cwd) === folder)) return undefined;
  return "cannot route another folder's thread unless -C names the folder";
}
