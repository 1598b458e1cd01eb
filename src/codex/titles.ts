import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import Database from "better-sqlite3";
import { loadNativeModule } from "../store/database.ts";
import { lineText } from "../system/lines.ts";
import { codexHome } from "../system/paths.ts";
import { valuesInUserFile } from "./config-profile.ts";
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
  const named = asText(valuesInUserFile().sqlite_home) ?? asText(process.env.CODEX_SQLITE_HOME);
  const folder = resolve(codexHome(), named ?? ".");
  const versions = readdirSync(folder).flatMap(
    (name) => /^state_(\d+)\.sqlite$/.exec(name)?.[1] ?? [],
  );
  if (versions.length === 0) return;
  const path = join(folder, `state_${Math.max(...versions.map(Number))}.sqlite`);
  const db = new Database(path, {
    readonly: true,
    timeout: 200,
    nativeBinding: loadNativeModule(),
  });
  try {
    // Older releases have no `name` column.
    const select = db.prepare<[string], Record<string, unknown>>(
      "SELECT * FROM threads WHERE id = ?",
    );
    for (const id of ids) {
      const row = select.get(id);
      const title = asText(row?.name) ?? asText(row?.title);
      if (title) titles.set(id, title);
    }
  } finally {
    db.close();
  }
}

/** Codex appends a line at each renaming. */
function addFromIndex(ids: Set<string>, titles: Map<string, string>): void {
  readLines(join(codexHome(), "session_index.jsonl"), (line) => {
    const row = parseRow(lineText(line)) as { id?: string; thread_name?: string } | undefined;
    const name = asText(row?.thread_name);
    if (name && row?.id && ids.has(row.id)) titles.set(row.id, name);
  });
}
