import { completeThreadId } from "../codex/transcript/thread-id.ts";
import { groupByRoot } from "../usage/family.ts";
import { readHeader } from "../usage/header.ts";
import type { History } from "./history.ts";
import type { Transcript } from "./transcript.ts";

/** A root thread with all its children. */
export interface ThreadGroup {
  id: string | null;
  transcripts: Transcript[];
}

export function groupThreads({ transcripts, key }: History): ThreadGroup[] {
  const groups = groupByRoot(transcripts, (transcript) => transcript.spans());
  // The index holds no ids, so they come from a file's name or else from its first row.
  return Array.from(groups, ([root, members]) => {
    members.sort((a, b) => a.startedAt - b.startedAt);
    const own = members.find(({ thread }) => thread === root)?.file;
    if (own?.threadId && key(own.threadId) === root)
      return { id: own.threadId, transcripts: members };
    const header = readHeader(
      (own ?? members.find(({ owner }) => owner === root)?.file)?.path ?? "",
    );
    return { id: (own ? header?.threadId : header?.ownerId) ?? null, transcripts: members };
  });
}

/** Takes a whole id, or the start or end of one. */
export function pickThread(threads: ThreadGroup[], text: string): ThreadGroup {
  const wanted = completeThreadId(
    text,
    threads.flatMap(({ id }) => id ?? []),
  );
  return threads.find(({ id }) => id === wanted) as ThreadGroup;
}
