import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { replaceFile } from "../system/files.ts";
import { statePath } from "../system/paths.ts";
import { encodeVarints, VarintReader } from "./varints.ts";

/**
 * What earlier reports found in each transcript, as numbers. It is a cache that is always read
 * whole, so it is a flat file: a checksum, a line of JSON, then each entry after its key and length.
 */
export interface UsageIndex<Bookmark> {
  salt: string;
  /** Model slugs, efforts, tiers and roles, which the numbers refer to by position. */
  codes: string[];
  entries: Map<number, Uint8Array>;
  /** Where the reading of each file that may still grow stopped. */
  bookmarks: Record<string, Bookmark>;
}

const CHECKSUM_BYTES = 4;

export const usageIndexPath = (): string => statePath("usage.index");

/** A missing or damaged index, or one of another format, counts as empty. */
export function readUsageIndex<Bookmark>(format: number): UsageIndex<Bookmark> {
  try {
    const index = decode<Bookmark>(readFileSync(usageIndexPath()), format);
    if (index) return index;
  } catch {}
  return { salt: randomBytes(16).toString("hex"), codes: [], entries: new Map(), bookmarks: {} };
}

export function writeUsageIndex(format: number, { entries, ...rest }: UsageIndex<unknown>): void {
  const head = Buffer.from(`${JSON.stringify({ format, ...rest })}\n`);
  const pieces: Uint8Array[] = [new Uint8Array(CHECKSUM_BYTES), head];
  for (const [key, entry] of entries) pieces.push(encodeVarints([key, entry.length]), entry);
  const file = Buffer.concat(pieces);
  file.writeUInt32LE(crc32(file.subarray(CHECKSUM_BYTES)));
  replaceFile(usageIndexPath(), file);
}

function decode<Bookmark>(file: Buffer, wanted: number): UsageIndex<Bookmark> | undefined {
  if (file.readUInt32LE() !== crc32(file.subarray(CHECKSUM_BYTES))) return undefined;
  const headEnd = file.indexOf("\n", CHECKSUM_BYTES) + 1;
  const { format, ...rest } = JSON.parse(file.toString("utf8", CHECKSUM_BYTES, headEnd));
  if (format !== wanted) return undefined;

  const entries = new Map<number, Uint8Array>();
  for (const reader = new VarintReader(file, headEnd); !reader.done; ) {
    const key = reader.next();
    const length = reader.next();
    entries.set(key, file.subarray(reader.position, reader.position + length));
    reader.position += length;
  }
  return { ...rest, entries };
}
