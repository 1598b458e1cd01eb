import { TokenXError } from "../domain/errors.ts";
import { loadNativeModule } from "./database.ts";
import { FORMAT_VERSION } from "./schema.ts";
import { existingStore, type Store } from "./store.ts";

/** Describes a sound store, or throws an error that names the fault and its fix. */
export function checkStore(): string {
  loadNativeModule();
  const store = existingStore();
  if (!store) return "not made yet";
  requireIntact(store);
  // Only a real write shows a full disk or a read-only file.
  store.run("UPDATE meta SET checked = ?", Date.now());
  return `format ${FORMAT_VERSION}`;
}

/** Reads the whole file, so it finds damage that no hook has met yet. */
export function requireIntact(store: Store): void {
  store.transaction(() => {
    const verdict = store.get<{ quick_check: string }>("PRAGMA quick_check(1)")?.quick_check;
    if (verdict !== "ok") throw new TokenXError("SQLITE_CORRUPT", String(verdict));
  });
}
