import { TokenXError } from "../domain/errors.ts";
import { readHeader } from "../usage/header.ts";
import type { History } from "./history.ts";
import type { Transcript } from "./transcript.ts";

/** A root thread with all its children. */
export interface Thread {
  id: string | null;
  transcripts: Transcript[];
}

export function groupThreads({ transcripts, key }: History): Thread[] {
  const distinct = withoutCopies(transcripts);
  const owners = new Map(distinct.map(({ thread, owner }) => [thread, owner]));
  const groups = new Map<number, Transcript[]>();
  for (const transcript of distinct) {
    const root = rootOf(transcript.thread, owners);
    // Most threads are one file, and a literal reserves no room for more.
    if (!groups.get(root)?.push(transcript)) groups.set(root, [transcript]);
  }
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
export function findThread(threads: Thread[], wanted: string): Thread {
  const part = wanted.toLowerCase();
  const exact = threads.find(({ id }) => id === wanted);
  const found = threads.filter(({ id }) => id?.startsWith(part) || id?.endsWith(part));
  const thread = exact ?? (found.length === 1 ? found[0] : undefined);
  if (thread) return thread;
  throw new TokenXError(
    "invalid_input",
    found.length === 0
      ? `No thread has the id "${wanted}". \`tokenx report\` lists them.`
      : `${found.length} threads match "${wanted}". Give more of the id.`,
  );
}

// One transcript can be there twice: live and archived, or plain and compressed. A thread that
// was rolled back also has several files, but each starts at its own time.
function withoutCopies(transcripts: Transcript[]): Transcript[] {
  const requestsIn = (transcript: Transcript): number =>
    transcript.spans().reduce((sum, { requests }) => sum + requests, 0);
  const fullest = new Map<string, Transcript>();
  for (const transcript of transcripts) {
    const identity = `${transcript.thread} ${transcript.startedAt}`;
    const twin = fullest.get(identity);
    if (!twin || requestsIn(transcript) > requestsIn(twin)) fullest.set(identity, transcript);
  }
  return [...fullest.values()];
}

function rootOf(thread: number, owners: Map<number, number>): number {
  const seen = new Set<number>();
  let root = thread;
  for (let owner = owners.get(root); owner && !seen.has(owner); owner = owners.get(root)) {
    seen.add(owner);
    root = owner;
  }
  return root;
}
