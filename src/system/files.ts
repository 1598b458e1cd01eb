import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { TokenXError } from "../domain/errors.ts";

const BOM = "\uFEFF";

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

export function removeIfEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}

/** Replaces a file whole or not at all, keeping its mode and any symlink to it. */
export function replaceFile(path: string, data: string | Uint8Array): void {
  requireWritable(path);
  const target = linkTarget(path);
  const draft = `${target}.${process.pid}.tmp`;
  makePrivateDirectory(dirname(target));
  try {
    writeFileSync(draft, data, { mode: 0o600 });
    chmodSync(draft, statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** A rename would replace a read-only file, which its owner meant to stay as it is. */
export function requireWritable(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.mode & 0o200) return;
  throw new TokenXError("read_only", `${path} is read-only. Make it writable, then try again.`);
}

/** The file that a path leads to, even if that is not there yet. */
export function linkTarget(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  if (!lstatSync(path, { throwIfNoEntry: false })) return path;
  return linkTarget(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}

/** The text with the line ends and the byte order mark of an earlier version of its file. */
export function inFormOf(earlier: string, text: string): string {
  const isCrlf = earlier.includes("\r\n");
  const lines = isCrlf ? text.replace(/\r?\n/g, "\r\n") : text;
  return earlier.startsWith(BOM) && !lines.startsWith(BOM) ? BOM + lines : lines;
}

/** The file's text with its byte order mark, or nothing when there is no such file. */
export const readVerbatim = (path: string): string =>
  statSync(path, { throwIfNoEntry: false }) ? readFileSync(path, "utf8") : "";

/** Undefined also where a parent is a file or is closed to us, as it then is to Codex. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Changes whenever the file does. */
export function fileStamp(path: string): string {
  const stats = statOf(path);
  return `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
}

/** Wraps a loader so that it runs again only when the file has changed. */
export function cachedByFile<T>(pathOf: () => string, load: (path: string) => T): () => T {
  let cached: { stamp: string; value: T } | undefined;
  return () => {
    const path = pathOf();
    const stamp = `${path} ${fileStamp(path)}`;
    if (cached?.stamp !== stamp) cached = { stamp, value: load(path) };
    return cached.value;
  };
}
