import { existsSync, realpathSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import { completeThreadId } from "../codex/transcript/thread-id.ts";
import { TokenXError } from "../domain/errors.ts";
import { groupByRoot } from "../usage/family.ts";
import { readHeader } from "../usage/header.ts";
import { withoutControls } from "./format.ts";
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

/** A path takes the threads in and below that folder, and a name those under any folder of that name. */
export function threadsInProject(threads: ThreadGroup[], project: string): ThreadGroup[] {
  const isPath = PATH.test(project);
  // Codex records the real path.
  const roots = isPath ? [resolve(project), realPathOf(project)] : [];
  const found = threads.filter((thread) => {
    const folder = folderOf(thread);
    if (!folder || !project) return false;
    if (!isPath) return folder.split(/[/\\]/).includes(project);
    return roots.some((root) => (folder + sep).startsWith(join(root, sep)));
  });
  if (found.length > 0) return found;
  const place = isPath ? `"${roots[0]}"` : `a folder named "${project}"`;
  throw new TokenXError(
    "invalid_input",
    `--project: no thread began in ${withoutControls(place)}.`,
  );
}

/** `.` means nothing to someone who reads the report elsewhere. */
export const projectName = (project: string): string =>
  (PATH.test(project) && basename(resolve(project))) || project;

export function folderOf({ transcripts: [first] }: ThreadGroup): string | undefined {
  return first && readHeader(first.file.path)?.cwd;
}

const PATH = /[/\\]|^\.\.?$/;

/** The folder may be gone by now. */
const realPathOf = (path: string): string =>
  existsSync(path) ? realpathSync(path) : resolve(path);
