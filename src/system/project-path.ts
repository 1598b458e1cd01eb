import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

const MAX_LINK_HOPS = 40;
/** A home, a URL or a control character: Codex drops tabs and returns, so `.<TAB>.` climbs. */
const UNCERTAIN = /^(~|\w+:\/\/)|\p{Cc}/u;

/**
 * Every place that a write to the path could touch, relative to the project: the entry itself and
 * what it links to, with `..` applied both before and after symlinks, as programs differ.
 */
export function placesOf(project: string, cwd: string, path: string): string[] {
  if (UNCERTAIN.test(path)) return [`../${path}`];
  const root = realpathSync.native(project);
  const places = [resolve(cwd, path), joinAsIs(cwd, path)].flatMap((full) => [
    join(follow(dirname(full)), basename(full)),
    follow(full),
  ]);
  return [...new Set(places)].map((place) => {
    const inside = relative(root, place);
    return isAbsolute(inside) || inside === ".." ? `../${inside}` : inside.split(sep).join("/");
  });
}

/** Whether a glob could match a name like `-i` in the folder that these `cd`s lead to. */
export function hasOptionLikeName(cwd: string, moves: string[]): boolean {
  return [resolve(cwd, ...moves), moves.reduce(joinAsIs, cwd)].some(
    (folder) => existsSync(folder) && readdirSync(folder).some((name) => name.startsWith("-")),
  );
}

/** Joins without collapsing `..`, which the file system applies after following links. */
const joinAsIs = (folder: string, path: string): string =>
  isAbsolute(path) ? path : `${folder}${sep}${path}`;

/** Like realpath, also for a path that does not exist yet and for a dangling link. */
function follow(path: string, hops = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (hops > MAX_LINK_HOPS || dirname(path) === path) throw error;
    const folder = follow(dirname(path), hops);
    const entry = join(folder, basename(path));
    const isLink = lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? follow(joinAsIs(folder, readlinkSync(entry)), hops + 1) : entry;
  }
}
