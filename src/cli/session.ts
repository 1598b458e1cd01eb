import { InvalidArgumentError, Option } from "commander";
import { latestThreadIn } from "../codex/transcript/latest-thread.ts";
import { errorCode, errorMessage, TokenXError } from "../domain/errors.ts";
import { openStore, type Store } from "../store/store.ts";

export interface SessionOption {
  session?: string;
}

export const sessionOption = (
  description = "a Codex thread id (default: this folder's latest thread)",
): Option =>
  new Option("--session <id>", description).argParser((id) => {
    if (!id.trim()) throw new InvalidArgumentError("It is empty.");
    return id.trim();
  });

export function resolveSession({ session }: SessionOption): string {
  const id = session ?? latestThreadIn(process.cwd());
  if (id) return id;
  throw new TokenXError("no_thread", "Codex has no thread in this folder. Pass --session ID.");
}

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
