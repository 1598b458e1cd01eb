import type { TranscriptUsage } from "./scan.ts";
import type { Span } from "./spans.ts";

export type Member = Pick<TranscriptUsage, "thread" | "owner" | "startedAt">;

/** Each root thread's transcripts with those of all its children, by the root's key. */
export function groupByRoot<T extends Member>(
  all: T[],
  spansOf: (one: T) => Pick<Span, "requests">[],
): Map<number, T[]> {
  const distinct = withoutCopies(all, spansOf);
  const owners = new Map(distinct.map(({ thread, owner }) => [thread, owner]));
  const groups = new Map<number, T[]>();
  for (const transcript of distinct) {
    const root = rootOf(transcript.thread, owners);
    // Most threads are one file, and a literal reserves no room for more.
    if (!groups.get(root)?.push(transcript)) groups.set(root, [transcript]);
  }
  return groups;
}

// One transcript can be there twice: live and archived, or plain and compressed. A thread that
// was rolled back also has several files, but each starts at its own time.
function withoutCopies<T extends Member>(
  all: T[],
  spansOf: (one: T) => Pick<Span, "requests">[],
): T[] {
  const requestsIn = (one: T): number =>
    spansOf(one).reduce((sum, { requests }) => sum + requests, 0);
  const fullest = new Map<string, T>();
  for (const transcript of all) {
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
