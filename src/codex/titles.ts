import { join } from "node:path";
import { lineText } from "../system/lines.ts";
import { codexHome } from "../system/paths.ts";
import { readStateDatabase } from "./state-database.ts";
import { readLines } from "./transcript/forward.ts";
import { asText, parseRow } from "./transcript/rows.ts";

/**
 * What Codex calls these threads: the name that one was given, or else its first prompt. A title
 * is only an aid, so a file that is missing, locked or of another shape gives none.
 */
export function readTitles(threadIds: string[]): Map<string, string> {
  const titles = new Map<string, string>();
  if (threadIds.length === 0) return titles;
  for (const add of [addFromDatabase, addFromIndex]) {
    try {
      add(new Set(threadIds), titles);
    } catch {}
  }
  return titles;
}

function addFromDatabase(ids: Set<string>, titles: Map<string, string>): void {
  readStateDatabase((db) => {
    // Older releases have no `name` column.
    const select = db.prepare<[string], Record<string, unknown>>(
      "SELECT * FROM threads WHERE id = ?",
    );
    for (const id of ids) {
      const row = select.get(id);
      const title = asText(row?.name) ?? asText(row?.title);
      if (title) titles.set(id, title);
    }
  });
}

/** Codex appends a line at each renaming. */
function addFromIndex(ids: Set<string>, titles: Map<string, string>): void {
  readLines(join(codexHome(), "session_index.jsonl"), (line) => {
    const row = parseRow(lineText(line)) as { id?: string; thread_name?: string } | undefined;
    const name = asText(row?.thread_name);
    if (name && row?.id && ids.has(row.id)) titles.set(row.id, name);
  });
}
