import { linkSync, renameSync, rmSync, statSync } from "node:fs";
import { errorCode, TokenXError } from "../domain/errors.ts";
import { statePath } from "../system/paths.ts";

export const storePath = (): string => statePath("state.db");

export const storeInode = (): number | undefined =>
  statSync(storePath(), { throwIfNoEntry: false })?.ino;

/** Moves a corrupt store out of the way, unless another process has replaced it already. */
export function setAside(inode: number | undefined): void {
  const path = storePath();
  const aside = `${path}.corrupt-${inode}`;
  if (storeInode() !== inode) return;
  // Of several processes that find the same corrupt file, only one can make this link.
  if (!succeeds(() => linkSync(path, aside), "EEXIST")) return;
  succeeds(() => renameSync(`${path}-wal`, `${aside}-wal`), "ENOENT");
  rmSync(`${path}-shm`, { force: true });
  rmSync(path);
}

/** A fault of the file becomes an error that names its fix. Any other is returned as it is. */
export function explained(error: unknown): unknown {
  const code = errorCode(error);
  const fix = FIXES.find(([codes]) => codes.test(code))?.[1];
  return fix ? new TokenXError(code, `TokenX's database in ${statePath()} ${fix}`) : error;
}

const FIXES: [RegExp, string][] = [
  [/^SQLITE_(CORRUPT|NOTADB)/, "is corrupt. Run `tokenx update` to set it aside."],
  [/^(SQLITE_(FULL|IOERR)|ENOSPC|EDQUOT)/, "cannot be written. Free some disk space."],
  [/^(SQLITE_(READONLY|CANTOPEN|PERM)|EACCES|EPERM|EROFS)/, "is not writable. Make it writable."],
  [/^SQLITE_BUSY/, "is locked. Close the program that holds it."],
];

function succeeds(action: () => void, expectedFailure: string): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (errorCode(error) === expectedFailure) return false;
    throw explained(error);
  }
}
