import { spawn } from "node:child_process";

/**
 * Runs a shell script once this process has died, even by SIGKILL, which it cannot see itself: the
 * shell waits for our end of a pipe to close. The returned function dismisses it.
 */
export function afterOwnDeath(script: string, ...args: string[]): () => void {
  if (process.platform === "win32") return () => {};
  const janitor = spawn("/bin/sh", ["-c", `read -r _; ${script}`, "tokenx", ...args], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  janitor.on("error", () => {});
  return () => void janitor.kill("SIGKILL");
}
