import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import Database from "better-sqlite3";
import { loadNativeModule } from "../store/database.ts";
import { codexHome } from "../system/paths.ts";
import { valuesInUserFile } from "./config-profile.ts";
import { asText } from "./transcript/rows.ts";

/** Reads Codex's own index of its threads. It throws if that is missing, locked or of another shape. */
export function readStateDatabase<Result>(read: (db: Database.Database) => Result): Result {
  const named = asText(valuesInUserFile().sqlite_home) ?? asText(process.env.CODEX_SQLITE_HOME);
  const folder = resolve(codexHome(), named ?? ".");
  const versions = readdirSync(folder).flatMap(
    (name) => /^state_(\d+)\.sqlite$/.exec(name)?.[1] ?? [],
  );
  const path = join(folder, `state_${Math.max(0, ...versions.map(Number))}.sqlite`);
  const db = new Database(path, {
    readonly: true,
    timeout: 200,
    nativeBinding: loadNativeModule(),
  });
  try {
    return read(db);
  } finally {
    db.close();
  }
}

/** The transcripts of the threads that Codex has worked in since then, whenever they began. */
export const transcriptsUpdatedSince = (since: number): string[] =>
  readStateDatabase((db) =>
    db
      .prepare<[number], string>("SELECT rollout_path FROM threads WHERE updated_at >= ?")
      .pluck()
      .all(Math.floor(since / 1000)),
  );
