import { statSync } from "node:fs";
import { basename } from "node:path";
import { threadIdInName, transcriptPaths } from "../codex/transcript/files.ts";
import { errorCode } from "../domain/errors.ts";
import { readUsageIndex, writeUsageIndex } from "../store/usage-index.ts";
import { type Keyer, saltedKeyer } from "../usage/keys.ts";
import { createCountReader } from "../usage/origins.ts";
import { type Bookmark, Scan } from "../usage/scan.ts";
import { scanInThreads } from "./scan-share.ts";
import { INDEX_FORMAT, pack, Transcript, type TranscriptFile } from "./transcript.ts";
import type { Replay } from "./what-if.ts";

export interface History {
  transcripts: Transcript[];
  key: Keyer;
  unreadable: { path: string; code: string }[];
  /** Why the index could not be saved. */
  indexFailure?: string | undefined;
}

export interface HistoryOptions {
  onProgress?: ((doneBytes: number, totalBytes: number) => void) | undefined;
  /** Gets each transcript that it needs, with its prompts. The index is then not written. */
  replay?: Replay | undefined;
}

/** Reads what is new in the transcripts since the last report, and the index for all the rest. */
export function loadHistory({ onProgress, replay }: HistoryOptions = {}): History {
  const index = readUsageIndex<Bookmark & { stamp: number }>(INDEX_FORMAT);
  const { codes, entries, bookmarks } = index;
  const key = saltedKeyer(index.salt);
  const unreadable: History["unreadable"] = [];
  const files = listFiles(key, (path, code) => unreadable.push({ path, code }));
  const paths = files.map(({ path }) => path);
  const countsOf = createCountReader(() => paths, key);
  const indexed = new Map<TranscriptFile, Transcript>();
  const threads = new Set<number>();
  for (const file of files) {
    const entry = entries.get(file.stamp);
    if (entry) indexed.set(file, new Transcript(file, entry, codes));
    threads.add(indexed.get(file)?.thread ?? key(file.threadId ?? ""));
  }
  const isGone = (threadId: string): boolean => !threads.has(key(threadId));
  replay?.begin(paths, key);
  for (const [file, transcript] of indexed) {
    // A fork counts its copies once its origin is deleted.
    const isOrphan = transcript.origin && !threads.has(transcript.origin);
    if (isOrphan || replay?.needs({ ...transcript, spans: transcript.spans() }))
      indexed.delete(file);
  }
  const fresh = files.filter((file) => !indexed.has(file));
  const growing = new Set(files.toSorted((a, b) => b.changedAt - a.changedAt).slice(0, BOOKMARKS));
  const totalBytes = fresh.reduce((sum, { bytes }) => sum + bytes, 0);
  const unsettled = new Set<number>();
  let doneBytes = 0;

  const savedOf = (file: TranscriptFile) => {
    const bookmark = growing.has(file) && !replay ? bookmarks[key(file.name)] : undefined;
    const entry = bookmark && file.bytes > bookmark.place.offset && entries.get(bookmark.stamp);
    const earlier = entry ? new Transcript(file, entry, codes) : undefined;
    if (earlier?.origin && !threads.has(earlier.origin)) return undefined;
    return bookmark && earlier && { ...bookmark, role: earlier.role, spans: earlier.spans() };
  };
  const unread = new Set(fresh);
  const finish = (file: TranscriptFile, entry: Uint8Array): void => {
    entries.set(file.stamp, entry);
    unread.delete(file);
    doneBytes += file.bytes;
    onProgress?.(doneBytes, totalBytes);
  };
  if (!replay) {
    const whole = fresh.filter((file) => !growing.has(file));
    scanInThreads({ files: whole, paths, salt: index.salt, threads }, codes, finish);
  }
  for (const file of unread) {
    const gauges = replay?.gaugesBefore(file.path);
    const scan = new Scan(file.path, { key, countsOf, gauges, isGone }, savedOf(file));
    scan.read();
    const usage = scan.usage();
    replay?.decide(usage, scan);
    const bookmark = growing.has(file) && scan.bookmark();
    if (bookmark) bookmarks[key(file.name)] = { ...bookmark, stamp: file.stamp };
    if (scan.failure) unreadable.push({ path: file.path, code: scan.failure });
    // Either can be mended without a change to this file.
    if (scan.failure || usage.orphaned) unsettled.add(file.stamp);
    finish(file, pack(usage, codes));
  }

  const transcripts = files.map(
    (file) =>
      indexed.get(file) ?? new Transcript(file, entries.get(file.stamp) as Uint8Array, codes),
  );
  const history: History = { transcripts, key, unreadable };
  const gone = entries.size > files.length;
  if (replay || (fresh.length === unsettled.size && !gone)) return history;
  try {
    const present = new Set(files.map(({ stamp }) => stamp));
    for (const stamp of entries.keys()) {
      if (!present.has(stamp) || unsettled.has(stamp)) entries.delete(stamp);
    }
    const names = new Set(Array.from(growing, ({ name }) => String(key(name))));
    for (const name of Object.keys(bookmarks)) if (!names.has(name)) delete bookmarks[name];
    writeUsageIndex(INDEX_FORMAT, index);
  } catch (error) {
    history.indexFailure = errorCode(error);
  }
  return history;
}

/** How many of the files that changed last can be read on from where a report stopped. */
const BOOKMARKS = 64;

/** In the order that they began, so that a fork comes after the file that it goes on from. */
function listFiles(key: Keyer, onError: (path: string, code: string) => void): TranscriptFile[] {
  const files: TranscriptFile[] = [];
  for (const path of transcriptPaths({ onError })) {
    try {
      const stats = statSync(path);
      const name = basename(path);
      const stamp = key(`${name} ${stats.ino} ${stats.size} ${stats.mtimeMs}`);
      const threadId = threadIdInName(name);
      if (!stats.isFile()) onError(path, "not a file");
      else files.push({ path, name, bytes: stats.size, changedAt: stats.mtimeMs, stamp, threadId });
    } catch (error) {
      onError(path, errorCode(error));
    }
  }
  return files.sort((a, b) => (a.name < b.name ? -1 : 1));
}
