import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import type { Writable } from "node:stream";
import { codexBinary } from "../../codex/binary.ts";
import { type Line, splitLines, writeLine } from "../../system/lines.ts";
import type { Router } from "./router.ts";
import type { Launch } from "./session.ts";

/** The `codex app-server` behind one client. */
export type Backend = ChildProcessWithoutNullStreams;

export interface Client {
  send(line: Line): void;
  /** The stream beneath `send`, which tells when the client has fallen behind. */
  sink: Writable;
}

/** Time for Codex to run its end-of-session hooks. */
const STOP_TIMEOUT_MS = 5_000;

export function startBackend(
  args: string[],
  options: { cwd?: string; detached?: boolean } = {},
): Backend {
  const backend = spawn(codexBinary(), args, options);
  backend.stdin.on("error", () => {});
  return backend;
}

export async function stopBackend(backend: Backend): Promise<void> {
  if (backend.exitCode !== null || backend.signalCode !== null) return;
  backend.stdin.end();
  backend.stdout.removeAllListeners("data").resume();
  const impatience = setTimeout(() => backend.kill("SIGKILL"), STOP_TIMEOUT_MS);
  await once(backend, "exit");
  clearTimeout(impatience);
}

/** Puts a router between the two. The backend is read no faster than the client reads. */
export async function relay(
  backend: Backend,
  { send, sink }: Client,
  launch: Launch,
): Promise<Router> {
  const { createRouter } = await import("./router.ts");
  const toServer = (line: Line): void => writeLine(backend.stdin, line);
  const router = createRouter({ toClient: send, toServer }, launch);
  const split = splitLines(router.fromServer);
  for (const event of ["drain", "close"]) sink.on(event, () => backend.stdout.resume());
  backend.stdout.on("data", (chunk) => {
    sink.cork();
    split(chunk);
    sink.uncork();
    if (sink.writableNeedDrain) backend.stdout.pause();
  });
  return router;
}
