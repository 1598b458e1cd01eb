import { readSync } from "node:fs";
import { errorCode } from "../domain/errors.ts";
import { decodeText, tooLarge } from "./files.ts";

const CHUNK_BYTES = 65_536;

/** Reads all of stdin without `process.stdin`, whose streams take milliseconds to load. */
export function readStdin(what: string, maxBytes: number): string {
  const chunks: Buffer[] = [];
  let total = 0;
  for (let chunk = readChunk(); chunk.length > 0; chunk = readChunk()) {
    total += chunk.length;
    if (total > maxBytes) throw tooLarge(what, maxBytes);
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

function readChunk(): Buffer {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (;;) {
    try {
      return buffer.subarray(0, readSync(0, buffer));
    } catch (error) {
      // A non-blocking pipe has nothing yet; Windows reports the end as an error.
      if (errorCode(error) === "EOF") return buffer.subarray(0, 0);
      if (errorCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}
