import { InvalidArgumentError, Option } from "commander";
import { completeThreadId, isPartOfId, latestThreadIn } from "../codex/transcript/thread-id.ts";
import { TokenXError } from "../domain/errors.ts";
import { withRecoveredStore } from "../store/recovered.ts";
import { existingStore } from "../store/store.ts";
import { latestTurns } from "../store/turns.ts";

export interface SessionOption {
  session?: string;
}

export const sessionOption = (
  description = "a Codex thread id, or its start or end (default: this folder's latest thread)",
): Option =>
  new Option("--session <id>", description).argParser((id) => {
    if (!id.trim()) throw new InvalidArgumentError("It is empty.");
    return id.trim();
  });

/** The whole id of the thread that a command is about. */
export function resolveSession({ session }: SessionOption): string {
  if (session && isPartOfId(session) && !hasDecided(session)) return completeThreadId(session);
  const id = session ?? latestThreadIn(process.cwd());
  if (id) return id;
  throw new TokenXError("no_thread", "Codex has no thread in this folder. Pass --session ID.");
}

// An id that a caller of `tokenx hook` made up, such as "42", can look like a part of another.
const hasDecided = (id: string): boolean =>
  existingStore() !== undefined &&
  withRecoveredStore((store) => latestTurns(store, id, 1).length > 0);
