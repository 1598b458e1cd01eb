import { closeSync, openSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { errorCode, TokenXError } from "../domain/errors.ts";
import { makePrivateDirectory } from "../system/files.ts";
import { packagePath } from "../system/paths.ts";

export type Connection = Database.Database;

const BUSY_TIMEOUT_MS = 5_000;

/** Opens a private SQLite file, and brings it to the last of the given migrations. */
export function openDatabase(path: string, migrations: readonly string[]): Connection {
  const nativeBinding = loadNativeModule();
  createPrivateFile(path);
  const db = new Database(path, { nativeBinding, timeout: BUSY_TIMEOUT_MS });
  try {
    db.exec("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY");
    if (versionOf(db) !== migrations.length) migrate(db, migrations);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

export const isCorruption = (error: unknown): boolean =>
  /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error));

// Closing any handle on an open database drops this process's locks, so only a new file is opened.
function createPrivateFile(path: string): void {
  makePrivateDirectory(dirname(path));
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

const versionOf = (db: Connection): number => db.pragma("user_version", { simple: true }) as number;

function migrate(db: Connection, migrations: readonly string[]): void {
  if (versionOf(db) > migrations.length) {
    throw new TokenXError(
      "store_newer",
      `TokenX's database has format ${versionOf(db)}, and this TokenX reads up to ${migrations.length}. Install a newer TokenX.`,
    );
  }
  useWriteAheadLog(db);
  db.transaction(() => {
    for (const migration of migrations.slice(versionOf(db))) db.exec(migration);
    db.pragma(`user_version = ${migrations.length}`);
  }).immediate();
}

// SQLite does not apply its busy timeout to this change, and first users can race for it.
function useWriteAheadLog(db: Connection): void {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      db.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (errorCode(error) !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
    }
  }
}

let addon: object | undefined;

// Named outright: the package's own search for its addon costs milliseconds at each start.
export function loadNativeModule(): string {
  try {
    if (!addon) {
      const loading = { exports: {} };
      process.dlopen(
        loading,
        packagePath("node_modules/better-sqlite3/build/Release/better_sqlite3.node"),
      );
      addon = loading.exports;
    }
    // The package takes a loaded addon too, though its types know only of a path.
    return addon as unknown as string;
  } catch (error) {
    throw new TokenXError(
      "native_module",
      `The SQLite module cannot load on Node ${process.version} (${errorCode(error)}). Install TokenX again with its install scripts allowed, then run \`tokenx update\`.`,
    );
  }
}
