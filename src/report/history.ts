import { errorCode } from "../domain/errors.ts";
import { readUsageIndex, writeUsageIndex } from "../store/usage-index.ts";
import { listTranscripts, type Unreadable } from "../usage/files.ts";
import { type Keyer, saltedKeyer } from "../usage/keys.ts";
import { createScanner, type Scan } from "../usage/scan.ts";
import { INDEX_FORMAT, pack, Transcript } from "./transcript.ts";

export interface History {
  transcripts: Transcript[];
  key: Keyer;
  unreadable: Unreadable[];
  /** Why the index could not be saved. */
  indexFailure?: string | undefined;
}

export interface HistoryOptions {
  onProgress?: ((doneBytes: number, totalBytes: number) => void) | undefined;
  /** Gets every transcript with its prompts. The index is then neither used nor written. */
  onPrompts?: ((scan: Scan) => void) | undefined;
}

/** Reads the transcripts that changed since the last report, and the index for all others. */
export function loadHistory({ onProgress, onPrompts }: HistoryOptions = {}): History {
  const { salt, codes, entries } = readUsageIndex(INDEX_FORMAT);
  if (onPrompts) entries.clear();
  const key = saltedKeyer(salt);
  const { files, unreadable } = listTranscripts(key);
  const scan = createScanner(files, key);
  const fresh = files.filter(({ stamp }) => !entries.has(stamp));
  const totalBytes = fresh.reduce((sum, { bytes }) => sum + bytes, 0);
  const unsettled = new Set<number>();
  let doneBytes = 0;

  for (const file of fresh) {
    const result = scan(file, { prompts: onPrompts !== undefined });
    onPrompts?.(result);
    entries.set(file.stamp, pack(result.usage, codes));
    if (result.failure) unreadable.push({ path: file.path, code: result.failure });
    // Either can be mended without a change to this file.
    if (result.failure || result.usage.orphaned) unsettled.add(file.stamp);
    doneBytes += file.bytes;
    onProgress?.(doneBytes, totalBytes);
  }

  const transcripts = files.map(
    (file) => new Transcript(file, entries.get(file.stamp) as Uint8Array, codes),
  );
  const history: History = { transcripts, key, unreadable };
  const gone = entries.size > files.length;
  if (onPrompts || (fresh.length === unsettled.size && !gone)) return history;
  try {
    const present = new Set(files.map(({ stamp }) => stamp));
    for (const stamp of entries.keys()) {
      if (!present.has(stamp) || unsettled.has(stamp)) entries.delete(stamp);
    }
    writeUsageIndex(INDEX_FORMAT, { salt, codes, entries });
  } catch (error) {
    history.indexFailure = errorCode(error);
  }
  return history;
}
