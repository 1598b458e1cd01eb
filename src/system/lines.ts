import type { Writable } from "node:stream";

/** A line's place in a buffer. The next line reuses the object. */
export interface LineView {
  bytes: Buffer;
  start: number;
  end: number;
  /** The line did not fit the splitter's scratch buffer, and this is only its start. */
  cut: boolean;
}

/**
 * Cuts chunks into lines. Unlike readline it decodes nothing and breaks only at a newline, never
 * at a separator that JSON allows within a string.
 */
export class LineSplitter {
  /** Where the current line starts, in bytes from the first chunk. */
  offset = 0;
  /** How many bytes wait for their newline. */
  pending = 0;
  stopped = false;
  private carry: Buffer;
  private readonly line: LineView = { bytes: NO_BYTES, start: 0, end: 0, cut: false };

  /** `visit` returns true to stop. With `scratch`, memory is constant and a longer line is cut. */
  constructor(
    private readonly visit: (line: LineView) => unknown,
    private readonly scratch?: Buffer,
  ) {
    this.carry = scratch ?? NO_BYTES;
  }

  push(chunk: Buffer): void {
    for (let start = 0; !this.stopped; ) {
      const end = chunk.indexOf(NEWLINE, start);
      if (end < 0 || this.pending > 0) this.keep(chunk, start, end < 0 ? chunk.length : end);
      if (end < 0) return;
      const line = this.pending > 0 ? this.rest() : this.view(chunk, start, end);
      this.stopped = this.visit(line) === true;
      this.offset += (this.pending || end - start) + 1;
      this.pending = 0;
      this.carry = this.scratch ?? NO_BYTES;
      start = end + 1;
    }
  }

  /** The bytes after the last newline. */
  rest(): LineView {
    return this.view(this.carry, 0, this.pending);
  }

  private view(bytes: Buffer, start: number, end: number): LineView {
    const { line } = this;
    line.bytes = bytes;
    line.start = start;
    line.end = Math.min(end, bytes.length);
    line.cut = end > bytes.length;
    return line;
  }

  private keep(chunk: Buffer, start: number, end: number): void {
    const { carry, pending } = this;
    this.pending += end - start;
    if (!this.scratch && this.pending > carry.length) {
      this.carry = Buffer.allocUnsafe(2 * this.pending);
      carry.copy(this.carry, 0, 0, pending);
    }
    if (pending < this.carry.length) chunk.copy(this.carry, pending, start, end);
  }
}

/** Makes a handler of chunks that passes on each whole line, as bytes that it may keep. */
export function splitLines(onLine: (line: Buffer) => void): (chunk: Buffer) => void {
  const splitter = new LineSplitter((line) => void onLine(lineBytes(line)));
  return (chunk) => splitter.push(chunk);
}

export const lineBytes = ({ bytes, start, end }: LineView): Buffer => bytes.subarray(start, end);

export const lineText = ({ bytes, start, end }: LineView): string =>
  bytes.toString("utf8", start, end);

export type Line = Buffer | string;

/** Writes a line in one system call, without copying it. */
export function writeLine(stream: Writable, line: Line): void {
  stream.cork();
  stream.write(line);
  stream.write("\n");
  stream.uncork();
}

const NEWLINE = 10;
const NO_BYTES = Buffer.alloc(0);
