import { spawn, spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { quote } from "shell-quote";
import { codexBinary } from "../../codex/binary.ts";
import { type CommandLine, findFlag, flagsNamed, respell } from "../../codex/command-line.ts";
import { errorCode } from "../../domain/errors.ts";
import { fallBackInUi } from "../fallback.ts";
import { attend, type Ending, onEndingSignal, runPlain, tell, watchOver } from "../foreground.ts";
import { adapterFor } from "./adapter.ts";
import { type Clients, serveClients } from "./clients.ts";
import { withFooter } from "./footer.ts";
import { refusedPermissions } from "./permissions.ts";
import { findPlace, type Obstacle } from "./place.ts";
import { listenPrivately } from "./socket.ts";

/** Leaves the alternate screen and the UI's input modes. */
const RESET_TERMINAL = "\x1b[<u\x1b[?1049l\x1b[?1000;1002;1003;1004;1006;1007;2004l\x1b[?25h";

/** `tokenx codex`: the stock UI in remote mode, with the relay as its server. */
export async function runInteractive(line: CommandLine): Promise<Ending> {
  const place = await findPlace(line).catch(unreadableConfig);
  if (!("folder" in place))
    return place.cause ? fallBackInUi(line, place.cause) : runPlain(line.args);
  const { worktree } = place;
  const folder = worktree?.folder ?? place.folder;

  const withLine = await withFooter(line, place.folder);
  const adapter = adapterFor(withLine, place.folder, worktree?.bind);
  const clients = serveClients(withLine, folder, adapter);
  const listener = await listenPrivately(clients.accept).catch(errorCode);
  if (typeof listener === "string") {
    await clients.close();
    return fallBackInUi(line, `cannot open its socket (${listener})`);
  }
  // Without -C, remote mode skips the trust prompt and resumes other folders' threads.
  const refused = [
    ...flagsNamed(withLine, "cd", "worktree", "no-daemon"),
    ...refusedPermissions(withLine),
  ];
  const moved = folder === process.cwd() ? withLine : withFullImagePaths(withLine);
  const args = respell(moved, refused, ["--remote", listener.url, "-C", folder]);
  // The UI asks for the sandbox and model of the project that it runs in, whatever -C says.
  const ui = spawn(codexBinary(), args, { cwd: folder, stdio: "inherit" });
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
    if (hungUp || ending === "SIGHUP") {
      return findFlag(line, "no-daemon") ? "SIGHUP" : await finishTurns(clients);
    }
    if (typeof ending === "string" && process.stdout.isTTY) resetTerminal();
    if (failure !== undefined) tell(`TokenX: Codex's app server stopped. ${failure}`.trim());
    const threadId = clients.lastThread();
    // Codex's farewell names the socket, which is gone by now.
    const profile = findFlag(line, "profile")?.value;
    const command = `tokenx codex resume ${threadId}${profile ? ` -p ${profile}` : ""}`;
    if (threadId) tell(`TokenX: this session has closed. To continue, run: ${command}`);
    if (worktree && !worktree.isBound()) {
      tell(
        `TokenX: no thread began in the new worktree. To remove it, run: git worktree remove ${quote([worktree.root])}`,
      );
    }
    return failure === undefined ? ending : 1;
  } finally {
    listener.close();
    dismissWatcher();
    await clients.close();
    process.off("SIGHUP", onHangUp);
  }
}

/** The UI runs in another folder than the one that these paths start from. */
function withFullImagePaths(line: CommandLine): CommandLine {
  const args = [...line.args];
  for (const { value, places } of flagsNamed(line, "image")) {
    const isApart = places.length > 1;
    for (const place of places.slice(isApart ? 1 : 0)) {
      const paths = (isApart ? args[place] : value)?.split(",").map((path) => resolve(path));
      args[place] = `${isApart ? "" : "--image="}${paths?.join(",")}`;
    }
  }
  return { ...line, args };
}

/** Codex names the fault itself, as a rule by refusing to start. */
function unreadableConfig(error: unknown): Obstacle {
  if (errorCode(error) === "worktree") throw error;
  return { cause: "cannot read Codex's config" };
}

/** Any other ending signal stops the wait. */
function finishTurns(clients: Clients): Promise<Ending> {
  let release: () => void;
  return new Promise<Ending>((end) => {
    release = onEndingSignal((signal) => signal === "SIGHUP" || end(signal));
    void clients.finishTurns().then(() => end("SIGHUP"));
  }).finally(() => release());
}

// A UI that is killed cannot do this itself.
function resetTerminal(): void {
  process.stdout.write(RESET_TERMINAL);
  spawnSync("stty", ["sane"], { stdio: ["inherit", "ignore", "ignore"] });
}
