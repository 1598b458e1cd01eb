import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { basename, sep } from "node:path";
import { errorCode } from "../../domain/errors.ts";
import { codexHome } from "../../system/paths.ts";

export interface Listing {
  archived?: boolean;
  /** Leaves out the folders of days before this time. */
  since?: number;
  onError?: (path: string, code: string) => void;
}

/** Every transcript, plain or compressed: the live ones newest first, then the archived ones. */
export function* transcriptPaths(listing: Listing = {}): Generator<string> {
  const { archived = true, since = 0, onError } = listing;
  // Codex files a thread under the local year, month and day that it began.
  const firstDay = new Date(since - DAY_MS).toISOString().slice(0, 10).replaceAll("-", "");
  const seen = new Set<string>();

  function* visit(path: string, day: string): Generator<string> {
    let entries: Dirent[] = [];
    try {
      const stats = statSync(path);
      const inode = `${stats.dev}:${stats.ino}`;
      // A symlink can lead back up the tree.
      if (!stats.isDirectory() || seen.has(inode)) return;
      seen.add(inode);
      entries = readdirSync(path, { withFileTypes: true });
    } catch (error) {
      if (day || errorCode(error) !== "ENOENT") onError?.(path, errorCode(error));
    }
    for (const entry of entries.sort((a, b) => (a.name < b.name ? 1 : -1))) {
      const inner = day + entry.name;
      const isEarly = /^\d{4,8}$/.test(inner) && inner < firstDay.slice(0, inner.length);
      if (/\.jsonl(\.zst)?$/.test(entry.name)) yield path + sep + entry.name;
      else if (!entry.isFile() && !(since && isEarly)) yield* visit(path + sep + entry.name, inner);
    }
  }

  yield* visit(`${codexHome()}${sep}sessions`, "");
  if (archived) yield* visit(`${codexHome()}${sep}archived_sessions`, "");
}

/** The thread id in a file's name. The file that a revert starts has a second id after it. */
export const threadIdInName = (path: string): string | undefined =>
  /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/.exec(basename(path))?.[0];

/** When a thread or turn began, which a version 7 UUID starts with; 0 for any other id. */
export function timeInId(id: string | undefined): number {
  const [, high, low] = /^([0-9a-f]{8})-([0-9a-f]{4})-7/.exec(id ?? "") ?? [];
  return high ? Number.parseInt(high + low, 16) : 0;
}

export const isCompressed = (path: string): boolean => path.endsWith(".zst");

/** Codex may name a file that it has since compressed. */
export const locateTranscript = (path: string): string | undefined =>
  [path, `${path}.zst`].find(existsSync);

const DAY_MS = 86_400_000;
