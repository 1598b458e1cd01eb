import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";

/** How far a transcript has been read, with a checksum of the file and of the bytes just before. */
export interface Place {
  offset: number;
  checksum: number;
}

export function placeAt(path: string, offset: number): Place {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const start = Math.max(0, offset - sample.length);
    const bytes = sample.subarray(0, readSync(file, sample, 0, offset - start, start));
    return { offset, checksum: crc32(bytes, crc32(String(fstatSync(file).ino))) };
  } catch {
    // Codex has just moved the file. This equals no checksum, not even itself.
    return { offset, checksum: Number.NaN };
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** False once the file has been cut short, rewritten or replaced: it must then be read anew. */
export const canReadOn = (path: string, { offset, checksum }: Place): boolean =>
  placeAt(path, offset).checksum === checksum;

const sample = Buffer.allocUnsafeSlow(4096);
