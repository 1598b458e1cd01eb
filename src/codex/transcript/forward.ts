import { closeSync, openSync, readSync } from "node:fs";
import { LineSplitter, type LineView, lineText } from "../../system/lines.ts";
import { isCompressed } from "./files.ts";
import { parseRow } from "./rows.ts";

export interface ReadEnd {
  /** Where the next read starts. */
  offset: number;
  /** The file ends in part of a row, which the next read will take. */
  halfWritten: boolean;
}

/** Gets a line, whose bytes the next one overwrites, and its offset. Returns true to stop. */
export type LineVisitor = (line: LineView, offset: number) => unknown;

export const MAX_LINE_BYTES = 8 * 1024 * 1024;

/**
 * Visits the lines between two offsets, in constant memory. A compressed file never grows and
 * cannot be entered midway: it is read whole from 0, and has nothing after any other offset.
 */
export function readLines(path: string, visit: LineVisitor, from = 0, to = Infinity): ReadEnd {
  const compressed = isCompressed(path);
  if (compressed && from > 0) return { offset: from, halfWritten: false };
  const file = openSync(path, "r");
  const buffers = idle.pop() ?? newBuffers();
  try {
    const { chunk, scratch } = buffers;
    const lines: LineSplitter = new LineSplitter(
      (line) => visit(line, from + lines.offset),
      scratch,
    );
    const push = compressed ? decompressor(lines) : (bytes: Buffer) => lines.push(bytes);
    const end = compressed ? Infinity : to;
    let position = from;
    for (let size = -1; size !== 0 && !lines.stopped; position += size) {
      size = readSync(file, chunk, 0, Math.min(chunk.length, end - position), position);
      push(chunk.subarray(0, size));
    }
    const rest = lines.pending > 0 ? lineText(lines.rest()).trim() : "";
    // No part of a row is JSON, so a last line that is lacks only its newline.
    const halfWritten = rest !== "" && !parseRow(rest);
    if (rest && !halfWritten) visit(lines.rest(), from + lines.offset);
    const taken = lines.offset + (halfWritten ? 0 : lines.pending);
    return { offset: compressed ? position : from + taken, halfWritten };
  } finally {
    idle.push(buffers);
    closeSync(file);
  }
}

const newBuffers = () => ({
  // Small enough to stay in the processor's cache between the read and the search.
  chunk: Buffer.allocUnsafeSlow(256 * 1024),
  // Its pages cost no memory until a long line fills them.
  scratch: Buffer.allocUnsafeSlow(MAX_LINE_BYTES),
});

// A visitor may read another file, so each depth has its own.
const idle: ReturnType<typeof newBuffers>[] = [];

function decompressor(lines: LineSplitter): (bytes: Buffer) => void {
  // Not an import, which would build the decoder's tables at the start of every hook.
  const { Decompress } = require("fzstd") as typeof import("fzstd");
  const zstd = new Decompress((data) =>
    lines.push(Buffer.from(data.buffer, data.byteOffset, data.length)),
  );
  // The decoder holds on to its input, so it gets a copy.
  return (bytes) => zstd.push(new Uint8Array(bytes), bytes.length === 0);
}
