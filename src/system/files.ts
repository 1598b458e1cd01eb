import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { TokenXError } from "../domain/errors.ts";

const decoder = new TextDecoder();

export const decodeText = (bytes: Uint8Array): string => decoder.decode(bytes);

export const tooLarge = (what: string, maxBytes: number): TokenXError =>
  new TokenXError("too_large", `${what} is larger than the limit of ${maxBytes} bytes.`);

/** The file's text, or undefined when there is no such file. */
export function readTextFile(path: string, maxBytes: number): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.size > maxBytes) throw tooLarge(path, maxBytes);
  return decodeText(readFileSync(path));
}

export function makePrivateDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Replaces a file whole or not at all, keeping its mode and any symlink to it. */
export function replaceFile(path: string, data: string | Uint8Array): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  makePrivateDirectory(dirname(target));
  try {
    writeFileSync(draft, data, { mode: exists ? statSync(target).mode : 0o600 });
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Wraps a loader so that it runs again only when the file has changed. */
export function cachedByFile<T>(pathOf: () => string, load: (path: string) => T): () => T {
  let cached: { stamp: string; value: T } | undefined;
  return () => {
    const path = pathOf();
    const stats = statSync(path, { throwIfNoEntry: false });
    const stamp = `${path} ${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
    if (cached?.stamp !== stamp) cached = { stamp, value: load(path) };
    return cached.value;
  };
}
