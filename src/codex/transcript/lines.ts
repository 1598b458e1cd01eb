import { closeSync, openSync, readSync } from "node:fs";
import { Decompress } from "fzstd";

/** A view into a buffer that the next line overwrites. */
export interface Line {
  bytes: Buffer;
  start: number;
  end: number;
  /** The line is longer than `MAX_LINE_BYTES`, and this is only its start. */
  cut: boolean;
}

type Visitor = (line: Line) => boolean | undefined;

export const MAX_LINE_BYTES = 8 * 1024 * 1024;

const NEWLINE = 10;
// Small enough to stay in the processor's cache between the read and the search.
const CHUNK_BYTES = 256 * 1024;

interface Buffers {
  chunk: Buffer;
  /** Holds a line that spans chunks. Its pages cost no memory until a long one fills them. */
  carry: Buffer;
}

const idle: Buffers[] = [];

/** Visits each line, in constant memory, until the visitor returns true. */
export function readLines(path: string, visit: Visitor): void {
  const buffers = idle.pop() ?? {
    chunk: Buffer.allocUnsafeSlow(CHUNK_BYTES),
    carry: Buffer.allocUnsafeSlow(MAX_LINE_BYTES),
  };
  try {
    splitFile(path, buffers, visit);
  } finally {
    idle.push(buffers);
  }
}

function splitFile(path: string, { chunk, carry }: Buffers, visit: Visitor): void {
  const line: Line = { bytes: chunk, start: 0, end: 0, cut: false };
  let carried = 0;
  let stopped = false;

  const emit = (bytes: Buffer, start: number, end: number): void => {
    line.bytes = bytes;
    line.start = start;
    line.end = Math.min(end, bytes.length);
    line.cut = end > bytes.length;
    stopped = visit(line) === true;
  };
  const keep = (bytes: Buffer, start: number, end: number): void => {
    if (carried < carry.length) bytes.copy(carry, carried, start, end);
    carried += end - start;
  };
  const split = (bytes: Buffer): void => {
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      if (stopped) return;
      if (carried > 0) {
        keep(bytes, start, end);
        emit(carry, 0, carried);
        carried = 0;
      } else emit(bytes, start, end);
      start = end + 1;
    }
    keep(bytes, start, bytes.length);
  };

  const zstd = path.endsWith(".zst")
    ? new Decompress((data) => split(Buffer.from(data.buffer, data.byteOffset, data.length)))
    : undefined;
  const descriptor = openSync(path, "r");
  try {
    for (let size = -1; size !== 0 && !stopped; ) {
      size = readSync(descriptor, chunk, 0, chunk.length, null);
      // The decoder holds on to its input, so it gets a copy.
      if (zstd) zstd.push(new Uint8Array(chunk.subarray(0, size)), size === 0);
      else split(chunk.subarray(0, size));
    }
  } finally {
    closeSync(descriptor);
  }
  if (carried > 0 && !stopped) emit(carry, 0, carried);
}

export const lineText = ({ bytes, start, end }: Line): string => bytes.toString("utf8", start, end);
