import { hash } from "node:crypto";

/** Turns an id into a number that can be stored in its place. Never 0, which means "none". */
export type Keyer = (id: string) => number;

export function saltedKeyer(salt: string): Keyer {
  // Row after row names the same turn.
  let last = { id: "", key: 0 };
  return (id) => {
    if (id !== last.id || !last.key) {
      last = { id, key: Number.parseInt(hash("sha256", salt + id).slice(0, 12), 16) + 1 };
    }
    return last.key;
  };
}
