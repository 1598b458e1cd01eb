import { setImmediate } from "node:timers/promises";
import { threadIdInName, timeInId, transcriptPaths } from "../codex/transcript/files.ts";
import { canReadOn, type Place, placeAt } from "../codex/transcript/place.ts";
import { RecentMap } from "../system/recent.ts";
import { groupByRoot } from "./family.ts";
import { type Header, readHeader } from "./header.ts";
import { saltedKeyer } from "./keys.ts";
import { createCountReader } from "./origins.ts";
import { Scan } from "./scan.ts";
import type { Span } from "./spans.ts";

/**
 * The requests in each transcript of a thread and its children. It reads only what is new since
 * the last call, in slices that leave the event loop free.
 */
export async function readFamilySpans(sessionId: string): Promise<Span[][]> {
  const usages = (await readFamily(sessionId)).map((scan) => scan.usage());
  const family = groupByRoot(usages, ({ spans }) => spans).get(key(sessionId));
  return family?.map(({ spans }) => spans) ?? [];
}

interface FollowedFile extends Pick<Header, "threadId" | "ownerId"> {
  scan?: Scan;
  place?: Place;
}

const SLICE_BYTES = 2 * 1024 * 1024;
const key = saltedKeyer("");
const followed = new RecentMap<Map<string, FollowedFile>>();

async function readFamily(rootId: string): Promise<Scan[]> {
  const files = findFiles(rootId);
  const family = new Set<string | undefined>([rootId]);
  const scans = new Map<string, Scan | undefined>();
  // Older files name a child's parent and not its root, so each round can find more.
  for (let size = -1; size < scans.size; ) {
    size = scans.size;
    for (const [path, file] of files) {
      const belongs = family.has(file.threadId) || family.has(file.ownerId);
      if (!belongs || scans.has(path)) continue;
      if (file.threadId) family.add(file.threadId);
      while (readSlice(path, file)) await setImmediate();
      scans.set(path, file.scan);
    }
  }
  return [...scans.values()].filter((scan) => scan !== undefined);
}

/** The files of the thread and of all that began after it, since any of those may be its child. */
function findFiles(rootId: string): Map<string, FollowedFile> {
  const since = timeInId(rootId);
  const known = followed.get(rootId);
  const files = new Map<string, FollowedFile>();
  for (const path of transcriptPaths({ since })) {
    if ((timeInId(threadIdInName(path)) || since) < since) continue;
    const file = known?.get(path) ?? readHeader(path);
    if (file) files.set(path, file);
  }
  return followed.set(rootId, files);
}

function readSlice(path: string, file: FollowedFile): boolean {
  if (!file.scan || file.scan.failure || !file.place || !canReadOn(path, file.place)) {
    file.scan = new Scan(path, { key, countsOf: createCountReader(transcriptPaths, key) });
  }
  const hasMore = file.scan.read(SLICE_BYTES);
  file.place = placeAt(path, file.scan.offset);
  return hasMore;
}
