import { existsSync, rmSync } from "node:fs";
import { withRecoveredStore } from "../cli/session.ts";
import { withAppServer } from "../codex/app-server/process.ts";
import { fetchCatalog, refreshCatalog } from "../codex/catalog.ts";
import { saveConfigFile, setConfigAside, withDefaultSlugs } from "../config/edit.ts";
import { loadConfig, readConfigFile } from "../config/load.ts";
import { configuredPairs, newestLike } from "../config/models.ts";
import { routePair } from "../config/schema.ts";
import { type Catalog, findModel } from "../domain/catalog.ts";
import { formatPair } from "../domain/pairs.ts";
import { ROUTES } from "../domain/routes.ts";
import { requireIntact } from "../store/health.ts";
import { forgetLiveState } from "../store/lifetimes.ts";
import { makePrivateDirectory } from "../system/files.ts";
import { codexHome, statePath } from "../system/paths.ts";
import { register, unregister } from "./register.ts";

export async function install(): Promise<void> {
  loadConfig();
  makePrivateDirectory(codexHome());
  const { catalog } = await fetchCatalog();
  const file = withDefaultSlugs(readConfigFile(), catalog);
  withRecoveredStore(requireIntact);
  const hooks = await withAppServer(register);
  saveConfigFile(file);
  await refreshCatalog();
  console.log(`TokenX is installed in ${codexHome()}, with ${hooks} trusted hooks.`);
  for (const route of ROUTES) {
    console.log(`  ${route.padEnd(9)} ${formatPair(routePair(loadConfig(), route))}`);
  }
  offerNewerModels(catalog);
  console.log("Start Codex with `tokenx codex`, so that each turn runs on its route.");
}

export async function update(): Promise<void> {
  try {
    loadConfig();
  } catch {
    console.log(`The config was invalid. It is saved as ${setConfigAside()}.`);
  }
  await install();
  withRecoveredStore(forgetLiveState);
  console.log("Pins, holds and plans are removed; the ledger is kept.");
}

export async function uninstall(purge: boolean): Promise<void> {
  if (existsSync(codexHome())) await withAppServer(unregister);
  if (purge) rmSync(statePath(), { recursive: true, force: true });
  console.log("TokenX is removed from Codex.");
  if (existsSync(statePath())) {
    console.log(`Its config and ledger stay in ${statePath()}; --purge deletes them.`);
  }
}

function offerNewerModels(catalog: Catalog): void {
  for (const [key, { model }] of configuredPairs(loadConfig())) {
    const newest = newestLike(catalog, model);
    const gone = !findModel(catalog, model);
    if (!gone && (!newest || newest === model)) continue;
    const news = gone ? `${model} is not in Codex's catalog` : `${newest} is newer than ${model}`;
    console.log(`${news}: tokenx config set ${key} ${newest ?? "SLUG"}`);
  }
}
