import { KINDS } from "./kinds.ts";

/** An open-addressed table, stored so that loading it is two base64 decodes. */
export interface StoredWeights {
  /** A weight is its stored byte times this. */
  unit: number;
  /** For each slot, 16 bits of its feature's hash; 0 is an empty slot. */
  marks: string;
  /** For each slot, one signed byte for each kind but the first. */
  weights: string;
}

export interface Weights {
  unit: number;
  marks: Buffer;
  weights: Int8Array;
}

export const SLOTS = 1 << 16;
export const WEIGHTS_PER_SLOT = KINDS.length - 1;

export function decodeWeights({ unit, marks, weights }: StoredWeights): Weights {
  const bytes = Buffer.from(weights, "base64");
  const signed = new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  return { unit, marks: Buffer.from(marks, "base64"), weights: signed };
}

export const markOf = (feature: number): number => (feature >>> 15) + 1;

/** The feature's slot, or the complement of the empty slot where it would go. */
export function findSlot(marks: Buffer, feature: number): number {
  const mark = markOf(feature);
  for (let slot = feature % SLOTS; ; slot = (slot + 1) % SLOTS) {
    const found = (marks[2 * slot] as number) | ((marks[2 * slot + 1] as number) << 8);
    if (found === mark) return slot;
    if (found === 0) return ~slot;
  }
}
