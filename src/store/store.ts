import { sha256 } from "@noble/hashes/sha2.js";
import type { Statement } from "better-sqlite3";
import { TokenXError } from "../domain/errors.ts";
import { RecentMap } from "../system/recent.ts";
import { type Connection, isCorruption, openDatabase } from "./database.ts";
import { explained, setAside, storeInode, storePath } from "./file.ts";
import { MIGRATIONS } from "./schema.ts";

export interface Store {
  /** Only files in this folder call these three. Each statement is prepared once a process. */
  get<Row>(sql: string, ...values: unknown[]): Row | undefined;
  all<Row>(sql: string, ...values: unknown[]): Row[];
  /** Returns how many rows changed. */
  run(sql: string, ...values: unknown[]): number;
  /** The salted hash that stands for a session id, or for any other text, in the store. */
  key(text: string): string;
  /** Runs the work under the write lock, wholly or not at all. */
  transaction<T>(work: () => T): T;
}

/**
 * The store for one event. The file is opened, or made, at the first use. A use that finds it
 * corrupt sets it aside and throws `store_reset`; the next one finds a new store.
 */
export const openStore = (): Store =>
  storeThat((error, inode) => {
    if (!isCorruption(error)) return explained(error);
    disconnect();
    setAside(inode);
    return new TokenXError(
      "store_reset",
      "TokenX's database was corrupt. It is set aside and a new one is started; pins were lost.",
    );
  });

/** For readers such as `doctor` and `report`, which neither create nor replace a store. */
export const existingStore = (): Store | undefined =>
  storeInode() === undefined ? undefined : storeThat(explained);

interface OpenFile {
  db: Connection;
  path: string;
  inode: number | undefined;
  statement(sql: string): Statement;
  key(text: string): string;
  transaction(work: () => unknown): unknown;
}

let open: OpenFile | undefined;

function storeThat(failWith: (error: unknown, inode: number | undefined) => unknown): Store {
  let file: OpenFile | undefined;
  let inode: number | undefined;
  const use = <T>(work: (file: OpenFile) => unknown): T => {
    const nested = file?.db.open && file.db.inTransaction;
    try {
      if (!file?.db.open) {
        inode = storeInode();
        file = connect(inode);
        inode = file.inode;
      }
      return work(file) as T;
    } catch (error) {
      // A transaction rolls back before its file may be closed.
      throw nested ? error : failWith(error, inode);
    }
  };
  return {
    get: (sql, ...values) => use(({ statement }) => statement(sql).get(...values)),
    all: (sql, ...values) => use(({ statement }) => statement(sql).all(...values)),
    run: (sql, ...values) => use(({ statement }) => statement(sql).run(...values).changes),
    key: (text) => use(({ key }) => key(text)),
    transaction: (work) => use(({ transaction }) => transaction(work)),
  };
}

// A resident process must notice that another one has replaced the file.
function connect(inode: number | undefined): OpenFile {
  const path = storePath();
  if (open?.path === path && open.inode === inode) return open;
  disconnect();
  const db = openDatabase(path, MIGRATIONS);
  open = { db, path, inode: storeInode(), ...accessTo(db) };
  return open;
}

function disconnect(): void {
  open?.db.close();
  open = undefined;
}

/** Ids are hashed again and again. A longer text is not worth holding. */
const MAX_ID_CHARS = 200;

function accessTo(db: Connection): Pick<OpenFile, "statement" | "key" | "transaction"> {
  const statements = new Map<string, Statement>();
  const { salt } = db.prepare("SELECT salt FROM meta").get() as { salt: Buffer };
  const keys = new RecentMap<string>();
  return {
    statement(sql) {
      if (!statements.has(sql)) statements.set(sql, db.prepare(sql));
      return statements.get(sql) as Statement;
    },
    key(text) {
      const known = keys.get(text);
      if (known) return known;
      // Not node:crypto, which takes longer to load than a whole hook may spend.
      const hash = sha256(Buffer.concat([salt, Buffer.from(text)]));
      const key = Buffer.from(hash).toString("base64url", 0, 15);
      return text.length > MAX_ID_CHARS ? key : keys.set(text, key);
    },
    transaction: db.transaction((work: () => unknown) => work()).immediate,
  };
}
