import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { transcriptsUpdatedSince } from "../../codex/state-database.ts";
import { transcriptPaths } from "../../codex/transcript/files.ts";
import { replaceFile, statOf } from "../../system/files.ts";
import { codexHome, statePath } from "../../system/paths.ts";

export interface ChangedFile {
  path: string;
  changedAt: number;
  bytes: number;
}

/** How many of the last changed files are listed whatever their age. */
export const LATEST_FILES = 20;
/** A little more than a week. */
export const ACTIVE_MS = 8 * 86_400_000;

/** Every transcript, the last changed first. */
export const allFiles = (): ChangedFile[] => byChange(transcriptPaths());

/**
 * At least the transcripts that changed within `ACTIVE_MS`. A thread of any age may be resumed, so
 * all are looked at. In a long history that is slow, so there Codex's index names the resumed ones;
 * where it cannot, all are looked at once a minute.
 */
export function activeFiles(now: number): ChangedFile[] {
  const known = pathsSinceSweep(now);
  if (known) return byChange(known);
  const files = allFiles();
  if (files.length < MANY_FILES) return files;
  const active = files.filter(
    ({ changedAt }, index) => index < LATEST_FILES || now - changedAt <= ACTIVE_MS,
  );
  const folders = [...new Set(active.map(({ path }) => dirname(path)))];
  const sweep = { at: now, folders: folders.map((folder) => relative(codexHome(), folder)) };
  saveCache(SWEEP_FILE, sweep);
  return files;
}

export function saveCache(name: string, value: object): void {
  try {
    replaceFile(statePath(name), JSON.stringify(value));
  } catch {
    // Without a cache the next status is only slower.
  }
}

const SWEEP_FILE = "status.folders";
const SWEEP_MS = 60_000;
const DAY_FOLDER = /\b(archived_sessions|sessions([/\\]\d+){3})$/;
/** A long turn can write on well after its thread was marked as updated. */
const INDEX_LAG_MS = 86_400_000;
const MANY_FILES = 1000;

function pathsSinceSweep(now: number): Set<string> | undefined {
  try {
    const sweep: { at: number; folders: string[] } = JSON.parse(
      readFileSync(statePath(SWEEP_FILE), "utf8"),
    );
    const age = Math.abs(now - sweep.at);
    if (!(age < ACTIVE_MS)) return undefined;
    const resumed = age < SWEEP_MS ? [] : transcriptsUpdatedSince(sweep.at - INDEX_LAG_MS);
    const paths = new Set(transcriptPaths({ since: sweep.at, archived: false }));
    // Codex may spell the home in another way, and a thread that is reverted has several files.
    const own = resumed.flatMap((path) => DAY_FOLDER.exec(dirname(path))?.[0] ?? []);
    for (const folder of new Set(
      [...sweep.folders, ...own].map((name) => join(codexHome(), name)),
    )) {
      for (const name of readdirSync(folder)) {
        if (/\.jsonl(\.zst)?$/.test(name)) paths.add(folder + sep + name);
      }
    }
    return paths;
  } catch {
    return undefined;
  }
}

function byChange(paths: Iterable<string>): ChangedFile[] {
  const files: ChangedFile[] = [];
  for (const path of paths) {
    const stats = statOf(path);
    if (stats?.isFile()) files.push({ path, changedAt: stats.mtimeMs, bytes: stats.size });
  }
  return files.sort((a, b) => b.changedAt - a.changedAt);
}
