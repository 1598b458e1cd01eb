import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { replaceFile } from "../system/files.ts";
import { statePath } from "../system/paths.ts";

/**
 * What earlier reports found in each transcript, as numbers. It is a cache that is always read
 * whole, so it is a flat file: a checksum, a line of JSON, then 64-bit floats.
 */
export interface UsageIndex {
  salt: string;
  /** Model slugs, efforts, tiers and roles, which the numbers refer to by position. */
  codes: string[];
  entries: Map<number, Float64Array>;
}

const FLOAT_BYTES = 8;
const CHECKSUM_BYTES = 4;

export const usageIndexPath = (): string => statePath("usage.index");

/** A missing or damaged index, or one of another format, counts as empty. */
export function readUsageIndex(format: number): UsageIndex {
  try {
    const index = decode(readFileSync(usageIndexPath()), format);
    if (index) return index;
  } catch {}
  return { salt: randomBytes(16).toString("hex"), codes: [], entries: new Map() };
}

export function writeUsageIndex(format: number, { salt, codes, entries }: UsageIndex): void {
  const head = `${JSON.stringify({ format, salt, codes })}\n`;
  const start = aligned(CHECKSUM_BYTES + Buffer.byteLength(head));
  let length = 0;
  for (const entry of entries.values()) length += 2 + entry.length;

  const file = Buffer.alloc(start + length * FLOAT_BYTES);
  const numbers = new Float64Array(file.buffer, start);
  let at = 0;
  for (const [key, entry] of entries) {
    numbers.set([key, entry.length], at);
    numbers.set(entry, at + 2);
    at += 2 + entry.length;
  }
  file.write(head, CHECKSUM_BYTES);
  file.writeUInt32LE(crc32(file.subarray(CHECKSUM_BYTES)));
  replaceFile(usageIndexPath(), file);
}

function decode(file: Buffer, wanted: number): UsageIndex | undefined {
  if (file.readUInt32LE() !== crc32(file.subarray(CHECKSUM_BYTES))) return undefined;
  const headEnd = file.indexOf("\n", CHECKSUM_BYTES) + 1;
  const { format, salt, codes } = JSON.parse(file.toString("utf8", CHECKSUM_BYTES, headEnd));
  if (format !== wanted) return undefined;

  const start = aligned(headEnd);
  const length = (file.length - start) / FLOAT_BYTES;
  const numbers = new Float64Array(file.buffer, file.byteOffset + start, length);
  const entries = new Map<number, Float64Array>();
  for (let at = 0; at < length; ) {
    const end = at + 2 + (numbers[at + 1] ?? 0);
    entries.set(numbers[at] ?? 0, numbers.subarray(at + 2, end));
    at = end;
  }
  return { salt, codes, entries };
}

const aligned = (offset: number): number => Math.ceil(offset / FLOAT_BYTES) * FLOAT_BYTES;
