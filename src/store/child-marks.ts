import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "@noble/hashes/sha2.js";
import { makePrivateDirectory } from "../system/files.ts";
import { statePath } from "../system/paths.ts";

/**
 * Without a transcript, a resident hook cannot tell a child from a review. An empty file says which
 * it is, outside the database, so that a child stays one when the database is damaged or emptied.
 */
export function markChild(sessionId: string, agentId: string): void {
  makePrivateDirectory(folderOf(sessionId));
  writeFileSync(join(folderOf(sessionId), digest(agentId)), "", { mode: 0o600 });
}

export const isMarkedChild = (sessionId: string, agentId: string): boolean =>
  existsSync(join(folderOf(sessionId), digest(agentId)));

export const forgetChildMarks = (sessionId: string): void => remove(folderOf(sessionId));

/** For sessions that were killed. */
export function expireChildMarks(before: number): void {
  const root = statePath(MARKS);
  for (const name of existsSync(root) ? readdirSync(root) : []) {
    const stats = statSync(join(root, name), { throwIfNoEntry: false });
    if (stats && stats.mtimeMs < before) remove(join(root, name));
  }
}

const MARKS = "children";

const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true });

const folderOf = (sessionId: string): string => statePath(MARKS, digest(sessionId));

// The salt is in the database. Codex's ids are random, so they need none.
const digest = (id: string): string => Buffer.from(sha256(Buffer.from(id))).toString("hex", 0, 12);
