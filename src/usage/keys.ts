import { hash } from "node:crypto";

/** Turns an id into a number that can be stored in its place. Never 0, which means "none". */
export type Keyer = (id: string) => number;

export const saltedKeyer =
  (salt: string): Keyer =>
  (id) =>
    Number.parseInt(hash("sha256", salt + id).slice(0, 12), 16) + 1;
