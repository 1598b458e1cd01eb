import { TokenXError } from "../domain/errors.ts";
import { loadNativeModule } from "./database.ts";
import { FORMAT_VERSION } from "./schema.ts";
import { readStore, type Store } from "./store.ts";

/** Describes a sound store, or throws an error that names the fault and its fix. */
export function checkStore(): string {
  loadNativeModule();
  const found = readStore((store) => {
    requireIntact(store);
    // Only a real write shows a full disk or a read-only file.
    store.sql("UPDATE meta SET checked = ?").run(Date.now());
    return true;
  });
  return found ? `format ${FORMAT_VERSION}` : "not made yet";
}

/** Reads the whole file, so it finds damage that no hook has met yet. */
export function requireIntact(store: Store): void {
  const verdict = store.sql("PRAGMA quick_check(1)").pluck().get();
  if (verdict !== "ok") throw new TokenXError("SQLITE_CORRUPT", String(verdict));
}
