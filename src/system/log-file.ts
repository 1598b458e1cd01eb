import { appendFileSync, renameSync, statSync } from "node:fs";
import pino from "pino";
import { makePrivateDirectory } from "./files.ts";
import type { LogFields } from "./log.ts";
import { statePath } from "./paths.ts";

const MAX_LOG_BYTES = 1024 * 1024;

export function writeLog(event: string, fields: LogFields): void {
  logger.info({ event, ...fields });
}

// Opened for each line, because several processes share the file and any of them may rotate it.
const logger = pino(
  { base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime },
  {
    write(line: string): void {
      const path = statePath("tokenx.log");
      makePrivateDirectory(statePath());
      const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      if (size > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
      appendFileSync(path, line, { mode: 0o600 });
    },
  },
);
