import { existsSync, realpathSync, statSync } from "node:fs";
import { TokenXError } from "../../domain/errors.ts";
import { threadIdInName, transcriptPaths } from "./files.ts";
import { isRootThread, readThreadMeta } from "./meta.ts";

/** The id of the root thread that was last active in the folder. */
export function latestThreadIn(folder: string): string | undefined {
  const wanted = realpathSync(folder);
  const newestFirst = [...transcriptPaths({ archived: false })]
    .map((path) => ({ path, at: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.at - a.at);
  for (const { path } of newestFirst) {
    const meta = readThreadMeta(path);
    if (!meta?.cwd || !isRootThread(meta) || meta.attached_thread) continue;
    if (existsSync(meta.cwd) && realpathSync(meta.cwd) === wanted) return meta.id;
  }
  return undefined;
}

/** Whether the text is shaped like a part of one of Codex's ids. Any other text is a whole id. */
export const isPartOfId = (text: string): boolean => /^[\da-f-]{1,35}$/i.test(text);

/** The one id, of those given or else of Codex's root threads, that starts or ends with the text. */
export function completeThreadId(text: string, ids?: string[]): string {
  const part = text.toLowerCase();
  const fits = (id: string): boolean => id.startsWith(part) || id.endsWith(part);
  if (ids?.includes(text)) return text;
  const found = [...new Set(ids?.filter(fits) ?? rootThreadIds(fits))].sort();
  if (found[0] && found.length === 1) return found[0];
  const more = found.length > MAX_LISTED ? [`and ${found.length - MAX_LISTED} more`] : [];
  const listed = [...found.slice(0, MAX_LISTED), ...more].join(", ");
  throw new TokenXError(
    "invalid_input",
    found.length === 0
      ? `No thread has the id "${text}". \`tokenx report\` lists them.`
      : `${found.length} threads match "${text}": ${listed}. Give more of the id.`,
  );
}

const MAX_LISTED = 10;

function* rootThreadIds(fits: (id: string) => boolean): Generator<string> {
  for (const path of transcriptPaths()) {
    const id = threadIdInName(path) ?? readThreadMeta(path)?.id;
    if (typeof id === "string" && fits(id) && isRootThread(readThreadMeta(path) ?? {})) yield id;
  }
}
