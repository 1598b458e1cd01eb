import { readSync, writeSync } from "node:fs";
import { errorCode } from "../domain/errors.ts";
import { decodeText, tooLarge } from "./files.ts";
import { LineSplitter, lineBytes } from "./lines.ts";

// These avoid `process.stdin` and `process.stdout`, whose streams take milliseconds to load.

const CHUNK_BYTES = 65_536;

export function readStdin(what: string, maxBytes: number): string {
  const chunks: Buffer[] = [];
  let total = 0;
  for (const chunk of stdinChunks()) {
    total += chunk.length;
    if (total > maxBytes) throw tooLarge(what, maxBytes);
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

/** Holds one line at a time, and stops at a line past the limit, which readline cannot do. */
export function* stdinLines(maxBytes: number): Generator<string> {
  const lines: string[] = [];
  const splitter = new LineSplitter((line) => lines.push(decodeText(lineBytes(line))));
  for (const chunk of stdinChunks()) {
    splitter.push(chunk);
    yield* lines.splice(0);
    if (splitter.pending > maxBytes) throw tooLarge("A line", maxBytes);
  }
  yield decodeText(lineBytes(splitter.rest()));
}

export function writeStdout(text: string): void {
  const bytes = Buffer.from(text);
  for (let sent = 0; sent < bytes.length; ) sent += blocking(() => writeSync(1, bytes, sent));
}

function* stdinChunks(): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (;;) {
    const length = blocking(() => readSync(0, buffer));
    if (length === 0) return;
    yield Buffer.from(buffer.subarray(0, length));
  }
}

function blocking(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      // Windows reports the end of input as an error; a non-blocking pipe is not ready yet.
      if (errorCode(error) === "EOF") return 0;
      if (errorCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}
