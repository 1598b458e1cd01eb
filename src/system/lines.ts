import type { Writable } from "node:stream";

/**
 * Makes a handler of chunks that passes on each whole line, as bytes. Unlike readline it decodes
 * nothing and breaks only at a newline, never at a separator that JSON allows within a string.
 */
export function splitLines(onLine: (line: Buffer) => void): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
      const tail = chunk.subarray(start, end);
      const line = parts.length > 0 ? Buffer.concat([...parts, tail]) : tail;
      parts = [];
      start = end + 1;
      onLine(line);
    }
    if (start < chunk.length) parts.push(chunk.subarray(start));
  };
}

export type Line = Buffer | string;

/** Writes a line in one system call, without copying it. */
export function writeLine(stream: Writable, line: Line): void {
  stream.cork();
  stream.write(line);
  stream.write("\n");
  stream.uncork();
}
