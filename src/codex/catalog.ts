import { statSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../config/schema.ts";
import { type Catalog, findModel, KNOWN_SLUGS } from "../domain/catalog.ts";
import { errorCode, TokenXError } from "../domain/errors.ts";
import { EFFORTS, familyOf } from "../domain/pairs.ts";
import { replaceFile } from "../system/files.ts";
import { codexHome } from "../system/paths.ts";
import { codexBinary } from "./binary.ts";
import {
  type CatalogEntry,
  type CatalogSnapshot,
  readSnapshot,
  snapshotPath,
  toSnapshot,
} from "./catalog-snapshot.ts";
import { withoutTokenRefresh } from "./login.ts";

const FETCH_TIMEOUT_MS = 10_000;

/** Asks Codex itself, and stores nothing. */
export async function fetchCatalog(): Promise<CatalogSnapshot> {
  const { execFile } = await import("node:child_process");
  const { promisify } = await import("node:util");
  const binary = codexBinary();
  try {
    const { stdout } = await promisify(execFile)(binary, ["debug", "models"], {
      env: withoutTokenRefresh(),
      timeout: FETCH_TIMEOUT_MS,
      maxBuffer: 64 * 1024 * 1024,
    });
    const models: CatalogEntry[] = JSON.parse(stdout).models;
    return toSnapshot(models.map(({ base_instructions, model_messages, ...entry }) => entry));
  } catch (error) {
    const cause = (error as { stderr?: string }).stderr?.trim() || errorCode(error);
    throw new TokenXError("catalog_unavailable", `\`codex debug models\` failed: ${cause}`);
  }
}

export async function refreshCatalog(): Promise<CatalogSnapshot> {
  const snapshot = await fetchCatalog();
  replaceFile(snapshotPath(), JSON.stringify(snapshot.entries));
  return snapshot;
}

let check: Promise<unknown> | undefined;

/** The snapshot, renewed once a process if Codex's config or its model cache is newer. */
export async function loadCatalog(): Promise<CatalogSnapshot> {
  check ??= renewIfStale().catch(() => undefined);
  await check;
  return readSnapshot() ?? refreshCatalog();
}

/**
 * The catalog, or undefined for a thread that TokenX leaves alone: its model is outside the catalog,
 * or is a hidden one for special work that no route uses.
 */
export async function catalogFor(model: string, config?: Config): Promise<Catalog | undefined> {
  const known = readSnapshot()?.catalog;
  const catalog = known && findModel(known, model) ? known : (await loadCatalog()).catalog;
  const entry = findModel(catalog, model);
  const isRouted = Object.values(config?.routes ?? {}).some((route) => route.model === model);
  return !model || (entry && (entry.listed || familyOf(model) || isRouted)) ? catalog : undefined;
}

/** For dry runs, which write nothing and work without Codex. */
export async function peekCatalog(): Promise<Catalog> {
  const snapshot = readSnapshot() ?? (await fetchCatalog().catch(() => undefined));
  return snapshot?.catalog ?? RELEASE_CATALOG;
}

async function renewIfStale(): Promise<void> {
  const changedAt = (path: string): number =>
    statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const sources = ["config.toml", "models_cache.json"].map((name) => join(codexHome(), name));
  const newest = Math.max(...sources.map(changedAt));
  if (newest > changedAt(snapshotPath())) await refreshCatalog();
}

/** In Codex's order, with its default model first. */
export const RELEASE_CATALOG: Catalog = Object.entries(KNOWN_SLUGS)
  .reverse()
  .map(([family, slug]) => ({
    slug,
    listed: true,
    efforts: EFFORTS.filter((effort) => family !== "luna" || effort !== "ultra"),
    defaultEffort: family === "luna" ? "medium" : "low",
    contextWindow: 272_000,
    effortChangeKeepsCache: family !== "luna",
  }));
