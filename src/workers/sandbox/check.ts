import { runSandboxed } from "./run.ts";

/** Why Codex's sandbox does not start here, as in a container that forbids namespaces. */
export function sandboxFault(): string | undefined {
  const { status, errors } = runSandboxed([process.execPath, "--version"], process.cwd());
  return status === 0
    ? undefined
    : errors.trim().split("\n").at(-1) || "the sandbox does not start";
}
