import { finished } from "node:stream/promises";
import type { CommandLine } from "../../codex/command-line.ts";
import { renewExpiredLogin } from "../../codex/login-renewal.ts";
import { settingFlags } from "../../codex/run.ts";
import { splitLines, writeLine } from "../../system/lines.ts";
import { attend, type Ending } from "../foreground.ts";
import { relay, startBackend, stopBackend } from "./backend.ts";

/** `tokenx app-server`: the relay for a client that speaks JSON lines on stdio. */
export async function serveStdio(line: CommandLine): Promise<Ending> {
  // Only this must come first. All else is done while Codex starts.
  await renewExpiredLogin();
  const backend = startBackend(line.args);
  const { stdin, stdout, stderr } = process;
  backend.stderr.pipe(stderr);
  const ended = attend(backend);
  await (await import("../../install/guard-status.ts")).mendBeforeLaunch();
  const router = await relay(
    backend,
    { sink: stdout, send: (text) => writeLine(stdout, text) },
    { flags: settingFlags(line) },
  );
  const drained = finished(backend.stdout).catch(() => {});

  let unfinished = false;
  const split = splitLines(router.fromClient);
  stdin.on("data", (chunk: Buffer) => {
    unfinished = chunk.at(-1) !== 10;
    split(chunk);
  });
  stdin.on("end", async () => {
    if (unfinished) split(Buffer.from("\n"));
    await router.close();
    backend.stdin.end();
  });
  stdout.on("error", () => void stopBackend(backend));

  const ending = await ended;
  await Promise.all([router.abandon(), drained]);
  await new Promise((flushed) => stdout.write("", flushed));
  return ending;
}
