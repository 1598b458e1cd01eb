import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

export interface GroupOptions {
  cwd?: string | undefined;
  env?: NodeJS.ProcessEnv | undefined;
}

export interface ProcessGroup {
  child: ChildProcessWithoutNullStreams;
  /** Ends the program and all that it started. It may be called more than once. */
  kill(): void;
}

// The read ends only when our side of descriptor 3 closes, as it does even on SIGKILL.
const WATCHDOG = `(read -r _ <&3; kill -9 0) <&- >&- 2>&- &
exec "$@" 3<&-`;

/** Starts a program in a process group of its own, which cannot outlive this process. */
export function spawnGroup(program: string, args: string[], options: GroupOptions): ProcessGroup {
  const windows = process.platform === "win32";
  const child = (
    windows
      ? spawn(program, args, { ...options, windowsHide: true })
      : spawn("/bin/sh", ["-c", WATCHDOG, "sh", program, ...args], {
          ...options,
          detached: true,
          stdio: ["pipe", "pipe", "pipe", "pipe"],
        })
  ) as ChildProcessWithoutNullStreams;
  let killed = false;
  const kill = (): void => {
    if (killed || child.pid === undefined) return;
    killed = true;
    try {
      if (!windows) process.kill(-child.pid, "SIGKILL");
      else if (child.exitCode === null) {
        spawn("taskkill", ["/t", "/f", "/pid", String(child.pid)]).on("error", () => child.kill());
      }
    } catch {
      // The group has gone already.
    }
  };
  child.once("exit", kill);
  return { child, kill };
}
