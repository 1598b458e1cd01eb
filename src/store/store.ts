import { linkSync, renameSync, rmSync, statSync } from "node:fs";
import { sha256 } from "@noble/hashes/sha2.js";
import type { Statement } from "better-sqlite3";
import { errorCode, TokenXError } from "../domain/errors.ts";
import { statePath } from "../system/paths.ts";
import { type Connection, isCorruption, openDatabase } from "./database.ts";
import { MIGRATIONS } from "./schema.ts";

export interface Store {
  /** A prepared statement, made once a process. Only files in this folder call it. */
  sql<Row = unknown>(text: string): Statement<unknown[], Row>;
  /** The salted hash that stands for a session id, or for any other text, in the store. */
  key(text: string): string;
  /** Runs the work under the write lock, wholly or not at all. */
  transaction<T>(work: () => T): T;
}

export const storePath = (): string => statePath("state.db");

/**
 * Runs synchronous work on the store, creating it if need be. A corrupt store is set aside and
 * the call throws `store_reset`; the next call finds a new store.
 */
export function withStore<T>(work: (store: Store) => T): T {
  const inode = inodeOf(storePath());
  try {
    return work(connect(inode));
  } catch (error) {
    if (!isCorruption(error)) throw explained(error);
    setAside(inode);
    throw new TokenXError(
      "store_reset",
      "The store was corrupt. It is set aside and a new one is started; pins were lost.",
    );
  }
}

/** For readers such as `doctor` and `report`, which neither create nor replace a store. */
export function readStore<T>(work: (store: Store) => T): T | undefined {
  const inode = inodeOf(storePath());
  try {
    return inode === undefined ? undefined : work(connect(inode));
  } catch (error) {
    throw explained(error);
  }
}

let open: { db: Connection; path: string; inode: number | undefined; store: Store } | undefined;

// A resident process must notice that another one has replaced the file.
function connect(inode: number | undefined): Store {
  const path = storePath();
  if (open?.path === path && open.inode === inode) return open.store;
  disconnect();
  const db = openDatabase(path, MIGRATIONS);
  open = { db, path, inode: inodeOf(path), store: wrap(db) };
  return open.store;
}

function disconnect(): void {
  open?.db.close();
  open = undefined;
}

function wrap(db: Connection): Store {
  const statements = new Map<string, Statement>();
  const { salt } = db.prepare("SELECT salt FROM meta").get() as { salt: Buffer };
  const transaction = db.transaction((work: () => unknown) => work());
  let last = { text: "", key: "" };
  return {
    sql<Row>(text: string) {
      if (!statements.has(text)) statements.set(text, db.prepare(text));
      return statements.get(text) as Statement<unknown[], Row>;
    },
    key(text) {
      if (text !== last.text || !last.key) {
        // Not node:crypto, which takes longer to load than a whole hook may spend.
        const hash = sha256(Buffer.concat([salt, Buffer.from(text)]));
        last = { text, key: Buffer.from(hash).toString("base64url", 0, 15) };
      }
      return last.key;
    },
    transaction: <T>(work: () => T) => transaction.immediate(work) as T,
  };
}

function setAside(inode: number | undefined): void {
  disconnect();
  const path = storePath();
  const aside = `${path}.corrupt-${inode}`;
  if (inodeOf(path) !== inode) return;
  // Of several processes that find the same corrupt file, only one can make this link.
  if (!succeeds(() => linkSync(path, aside), "EEXIST")) return;
  succeeds(() => renameSync(`${path}-wal`, `${aside}-wal`), "ENOENT");
  rmSync(`${path}-shm`, { force: true });
  rmSync(path);
}

function succeeds(action: () => void, expectedFailure: string): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (errorCode(error) === expectedFailure) return false;
    throw explained(error);
  }
}

function explained(error: unknown): unknown {
  const code = errorCode(error);
  const fix = FIXES.find(([codes]) => codes.test(code))?.[1];
  return fix ? new TokenXError(code, `The store in ${statePath()} ${fix}`) : error;
}

const FIXES: [RegExp, string][] = [
  [/^SQLITE_(CORRUPT|NOTADB)/, "is corrupt. Run `tokenx update` to set it aside."],
  [/^(SQLITE_(FULL|IOERR)|ENOSPC|EDQUOT)/, "cannot be written. Free some disk space."],
  [/^(SQLITE_(READONLY|CANTOPEN|PERM)|EACCES|EPERM|EROFS)/, "is not writable. Make it writable."],
  [/^SQLITE_BUSY/, "is locked. Close the program that holds it."],
];

const inodeOf = (path: string): number | undefined =>
  statSync(path, { throwIfNoEntry: false })?.ino;
