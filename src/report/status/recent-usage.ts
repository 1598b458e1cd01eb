import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { ownerOf, type ThreadOwner } from "../../codex/plan-account.ts";
import { transcriptPaths } from "../../codex/transcript/files.ts";
import { readThreadMeta } from "../../codex/transcript/meta.ts";
import { statePath } from "../../system/paths.ts";
import { saltedKeyer } from "../../usage/keys.ts";
import { createCountReader } from "../../usage/origins.ts";
import { type Bookmark, Scan, type TranscriptUsage } from "../../usage/scan.ts";
import { INDEX_FORMAT } from "../transcript.ts";
import { type ChangedFile, saveCache } from "./files.ts";

export interface RecentUsage extends TranscriptUsage {
  path: string;
  /** Hashed by `hide`. */
  begunBy: ThreadOwner;
}

/**
 * The usage in the files that changed since then, read only as far as it is new. The report's
 * index would not do: it takes in all the history, which takes seconds.
 */
export function readRecentUsage(all: ChangedFile[], since: number) {
  const { salt, entries: known } = readCache();
  const key = saltedKeyer(salt);
  const hide = ({ provider, login }: ThreadOwner): ThreadOwner => ({
    provider: provider === "openai" ? provider : String(key(provider)),
    login: login && String(key(login)),
  });
  const countsOf = createCountReader(transcriptPaths, key);
  const entries: Cache["entries"] = {};
  let hasChanged = false;

  const read = ({ path, bytes, changedAt }: ChangedFile): RecentUsage => {
    const name = key(basename(path));
    const stamp = `${bytes} ${changedAt}`;
    let entry = known[name];
    if (entry?.stamp !== stamp) {
      const grew = entry?.bookmark && bytes > entry.bookmark.place.offset;
      const saved = grew && entry?.bookmark ? { ...entry.usage, ...entry.bookmark } : undefined;
      const scan = new Scan(path, { key, countsOf }, saved);
      scan.read();
      const begunBy = hide(ownerOf(readThreadMeta(path)));
      const mayGrow = Date.now() - changedAt < BOOKMARK_AGE_MS;
      entry = { stamp: scan.failure ? "" : stamp, usage: scan.usage(), begunBy };
      entry.bookmark = mayGrow ? scan.bookmark() : undefined;
      hasChanged = true;
    }
    entries[name] = entry;
    return { ...entry.usage, path, begunBy: entry.begunBy };
  };
  const usages = all.filter(({ changedAt }) => changedAt >= since).map(read);
  if (hasChanged) saveCache(CACHE_FILE, { format: INDEX_FORMAT, salt, entries });
  return { usages, hide };
}

/** Numbers and codes, with keys in place of ids. */
interface Cache {
  salt: string;
  entries: Record<
    number,
    { stamp: string; usage: TranscriptUsage; begunBy: ThreadOwner; bookmark?: Bookmark | undefined }
  >;
}

const BOOKMARK_AGE_MS = 86_400_000;

const CACHE_FILE = "status.index";

function readCache(): Cache {
  try {
    const cache = JSON.parse(readFileSync(statePath(CACHE_FILE), "utf8"));
    if (cache.format === INDEX_FORMAT) return cache;
  } catch {}
  return { salt: randomBytes(16).toString("hex"), entries: {} };
}
