import { listTranscripts, type TranscriptFile, type Unreadable } from "../codex/usage/files.ts";
import { type Keyer, saltedKeyer } from "../codex/usage/keys.ts";
import { createScanner, type Scan } from "../codex/usage/scan.ts";
import type { Span } from "../codex/usage/spans.ts";
import { errorCode } from "../domain/errors.ts";
import { readUsageIndex, writeUsageIndex } from "../store/usage-index.ts";
import { INDEX_FORMAT, pack, type TranscriptFacts, unpackFacts, unpackSpans } from "./packing.ts";

export interface Transcript extends TranscriptFacts {
  file: TranscriptFile;
  /** Unpacked on each call, so that only one thread's spans are objects at a time. */
  spans(): Span[];
}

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
  const { files, unreadable } = listTranscripts();
  const { salt, codes, entries: indexed } = readUsageIndex(INDEX_FORMAT);
  if (onPrompts) indexed.clear();
  const key = saltedKeyer(salt);
  const scan = createScanner(files, key);
  const entries = new Map<number, Float64Array>();
  const keyed = files.map((file) => ({ file, stamp: key(file.stamp) }));
  const totalBytes = keyed.reduce(
    (sum, { file, stamp }) => sum + (indexed.has(stamp) ? 0 : file.bytes),
    0,
  );
  let doneBytes = 0;
  let changed = false;

  const transcripts = keyed.map(({ file, stamp }): Transcript => {
    let numbers = indexed.get(stamp);
    let keep = true;
    if (!numbers) {
      const result = scan(file, { prompts: onPrompts !== undefined });
      onPrompts?.(result);
      numbers = pack(result.usage, codes);
      if (result.failure) unreadable.push({ path: file.path, code: result.failure });
      // Either can be mended without a change to this file.
      keep = !result.failure && !result.usage.orphaned;
      changed ||= keep;
      doneBytes += file.bytes;
      onProgress?.(doneBytes, totalBytes);
    }
    const packed = numbers;
    if (keep) entries.set(stamp, packed);
    return { ...unpackFacts(packed, codes), file, spans: () => unpackSpans(packed, codes) };
  });

  const history: History = { transcripts, key, unreadable };
  if (onPrompts || (!changed && entries.size === indexed.size)) return history;
  try {
    writeUsageIndex(INDEX_FORMAT, { salt, codes, entries });
  } catch (error) {
    history.indexFailure = errorCode(error);
  }
  return history;
}
