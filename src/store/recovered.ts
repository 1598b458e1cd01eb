import { errorCode, errorMessage } from "../domain/errors.ts";
import { openStore, type Store } from "./store.ts";

/** A command goes on in the new store after a corrupt one is set aside. */
export function withRecoveredStore<T>(work: (store: Store) => T): T {
  try {
    return work(openStore());
  } catch (error) {
    if (errorCode(error) !== "store_reset") throw error;
    console.error(`tokenx: ${errorMessage(error)}`);
    return work(openStore());
  }
}
