const MORE = 128;
const MAX_BYTES_EACH = 8;

let scratch = Buffer.alloc(0);

/** Whole numbers from 0 to 2^53, seven bits to a byte, so that small ones take little room. */
export function encodeVarints(numbers: number[]): Buffer {
  const most = numbers.length * MAX_BYTES_EACH;
  if (scratch.length < most) scratch = Buffer.allocUnsafeSlow(most * 2);
  let length = 0;
  for (let rest of numbers) {
    for (; rest >= MORE; rest = Math.floor(rest / MORE)) scratch[length++] = MORE | rest;
    scratch[length++] = rest;
  }
  return Buffer.from(scratch.subarray(0, length));
}

export class VarintReader {
  constructor(
    private readonly bytes: Uint8Array,
    public position = 0,
  ) {}

  get done(): boolean {
    return this.position >= this.bytes.length;
  }

  next(): number {
    let value = 0;
    for (let scale = 1; ; scale *= MORE) {
      const byte = this.bytes[this.position++] ?? 0;
      value += (byte & (MORE - 1)) * scale;
      if (byte < MORE) return value;
    }
  }
}
