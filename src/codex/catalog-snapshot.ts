import type { Catalog, CatalogModel } from "../domain/catalog.ts";
import { cachedByFile, readTextFile } from "../system/files.ts";
import { answerPath } from "./binary.ts";

/** A model as `codex debug models` prints it, less its long instructions. */
export interface CatalogEntry {
  slug: string;
  visibility: string;
  default_reasoning_level: string;
  supported_reasoning_levels: { effort: string }[];
  context_window: number;
  supports_reasoning_effort_updates?: boolean;
  default_service_tier?: string;
  [other: string]: unknown;
}

export interface CatalogSnapshot {
  entries: CatalogEntry[];
  catalog: Catalog;
}

const MAX_SNAPSHOT_BYTES = 4 * 1024 * 1024;

export const snapshotPath = (): string => answerPath("catalog.json");

/** The catalog as this Codex last gave it. It is only a cache, so a damaged one counts as missing. */
export function readSnapshot(): CatalogSnapshot | undefined {
  try {
    return parseSnapshot();
  } catch {
    return undefined;
  }
}

const parseSnapshot = cachedByFile(snapshotPath, (path) =>
  toSnapshot(JSON.parse(readTextFile(path, MAX_SNAPSHOT_BYTES) ?? "")),
);

export const toSnapshot = (entries: CatalogEntry[]): CatalogSnapshot => ({
  entries,
  catalog: entries.map(toModel),
});

const toModel = (entry: CatalogEntry): CatalogModel => ({
  slug: entry.slug,
  listed: entry.visibility === "list",
  efforts: entry.supported_reasoning_levels.map(({ effort }) => effort),
  defaultEffort: entry.default_reasoning_level,
  contextWindow: entry.context_window,
  effortChangeKeepsCache: entry.supports_reasoning_effort_updates === true,
  defaultServiceTier: entry.default_service_tier,
});
