import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "../system/lock.ts";
import { codexHome } from "../system/paths.ts";
import { codexBinary } from "./binary.ts";
import { readLoginFile } from "./login-file.ts";

// With an expired token our calls are refused, and on a business account Codex cannot even read its
// config. These are for a command that has no Codex of the user's beside it to renew the login.

/** For a launcher, which must start no process without need. */
export const renewExpiredLogin = (): Promise<void> => renewIf(isExpired);

/** Also covers a login in the keyring, whose age only Codex can tell. */
export const renewDoubtfulLogin = (): Promise<void> =>
  renewIf(() => isExpired() || (!readLoginFile() && existsSync(codexHome())));

const isExpired = (): boolean => (readLoginFile()?.expiresAt ?? Infinity) <= Date.now();

async function renewIf(isDue: () => boolean): Promise<void> {
  if (!isDue()) return;
  const { spawn } = await import("node:child_process");
  // Loading the config renews the login. With no pipe and a process group of its own, this Codex
  // outlives Ctrl-C and our own death, so the one-time refresh token is never spent in vain.
  const options = { cwd: codexHome(), detached: true, stdio: "ignore", windowsHide: true } as const;
  await withLock(join(codexHome(), "tokenx-login"), async () => {
    if (isDue()) await once(spawn(codexBinary(), ["features", "list"], options), "close");
  }).catch(() => {
    // The next Codex to start meets the same fault, and names it.
  });
}
