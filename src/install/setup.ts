import { existsSync, readFileSync, rmSync } from "node:fs";
import { withAppServer } from "../codex/app-server/process.ts";
import { answersFolder } from "../codex/binary.ts";
import { refreshCatalog } from "../codex/catalog.ts";
import { askCodexConfig } from "../codex/config.ts";
import { digestConfig } from "../codex/config-digest.ts";
import { configuredPair } from "../codex/configured.ts";
import { renewDoubtfulLogin } from "../codex/login-renewal.ts";
import {
  editConfigFile,
  replaceConfigFile,
  SCHEMA_FILE,
  withDefaultSlugs,
} from "../config/edit.ts";
import { loadConfig } from "../config/load.ts";
import { configuredPairs, defaultFamily, defaultSlug, newestLike } from "../config/models.ts";
import { routePair } from "../config/schema.ts";
import { type Catalog, completePair, findModel, newestOfFamily } from "../domain/catalog.ts";
import { errorCode } from "../domain/errors.ts";
import { FAMILIES, formatPair } from "../domain/pairs.ts";
import { ROUTES } from "../domain/routes.ts";
import { requireIntact } from "../store/health.ts";
import { forgetLiveState } from "../store/lifetimes.ts";
import { withRecoveredStore } from "../store/recovered.ts";
import { makePrivateDirectory, replaceFile } from "../system/files.ts";
import { codexHome, packagePath, statePath } from "../system/paths.ts";
import { writeContextLimit } from "./context-limit.ts";
import {
  namesStandIn,
  requireEditors,
  setEditors,
  settingsFiles,
  unsetEditors,
} from "./editors/files.ts";
import { rememberTrust } from "./mend.ts";
import { describeOwnPair, withOwnPair } from "./own-pair.ts";
import { changeCodexFiles, register, unregister } from "./register.ts";
import { isWindows } from "./start-script.ts";

export async function install({ contextLimit = false, editor = false } = {}): Promise<void> {
  if (editor) requireEditors();
  const { limitTokens } = loadConfig().context;
  makePrivateDirectory(codexHome());
  await renewDoubtfulLogin();
  rmSync(answersFolder(), { recursive: true, force: true });
  const { catalog } = await refreshCatalog();
  withRecoveredStore(requireIntact);
  replaceFile(statePath(SCHEMA_FILE), readFileSync(packagePath("dist", SCHEMA_FILE)));
  const { hooks, own, limit, editors } = await withAppServer(async (server) => {
    const settings = digestConfig(await askCodexConfig(server.request, codexHome()), codexHome());
    const own = completePair(configuredPair(settings, catalog), catalog);
    await editConfigFile((file) => withDefaultSlugs(withOwnPair(file, own, catalog), catalog));
    const done = await changeCodexFiles(async () => ({
      hooks: await register(server),
      limit: contextLimit && (await writeContextLimit(server, limitTokens)),
      editors: editor ? await setEditors() : [],
    }));
    await rememberTrust(server);
    return { ...done, own };
  });
  // Otherwise the edit of config.toml would make the first thread ask again.
  await refreshCatalog();
  console.log(`TokenX is installed in ${codexHome()}, with ${hooks} trusted hooks.`);
  for (const route of ROUTES) {
    console.log(
      `  ${route.padEnd(9)} ${formatPair(routePair(loadConfig(), route))}, for ${WORK[route]} work`,
    );
  }
  const ownPair = describeOwnPair(own, routePair(loadConfig(), "standard"), catalog);
  for (const line of [ownPair, limit, ...editors]) if (line) console.log(line);
  nameSubstitutes(catalog);
  offerNewerModels(catalog);
  console.log(
    "Start Codex with `tokenx codex`, so that each prompt gets the model and effort that suit it.",
  );
  if (!editor && !isWindows() && !settingsFiles().some(({ path }) => namesStandIn(path))) {
    console.log("For the same in VS Code and its forks, run `tokenx install --editor`.");
  }
}

export async function update(): Promise<void> {
  try {
    loadConfig();
  } catch (error) {
    if (errorCode(error) !== "config_invalid") throw error;
    console.log(`The config was invalid. It is saved as ${await replaceConfigFile({})}.`);
  }
  await install();
  withRecoveredStore(forgetLiveState);
  console.log(
    "Pins, models picked with /model and planned agents are cleared; the record of turns is kept.",
  );
}

export async function uninstall(purge: boolean): Promise<void> {
  const hadState = existsSync(statePath());
  if (existsSync(codexHome())) {
    await renewDoubtfulLogin();
    await withAppServer((server) => changeCodexFiles(() => unsetEditors(() => unregister(server))));
  } else await unsetEditors(async () => {});
  if (purge || !hadState) rmSync(statePath(), { recursive: true, force: true });
  console.log("TokenX is removed from Codex.");
  if (existsSync(statePath())) {
    console.log(
      `Its settings and record of turns stay in ${statePath()}; \`tokenx uninstall --purge\` deletes them.`,
    );
  }
}

const WORK = { economy: "routine", standard: "ordinary", deep: "hard" };

function nameSubstitutes(catalog: Catalog): void {
  const substitutes = configuredPairs(loadConfig()).filter(([, { model }]) =>
    findModel(catalog, model),
  );
  for (const family of FAMILIES.filter((family) => !newestOfFamily(catalog, family))) {
    const uses = substitutes
      .filter(([key]) => defaultFamily(key) === family)
      .map(([key, { model }]) => `${key} is ${model}`);
    if (uses.length > 0) console.log(`Codex offers you no ${family} model, so ${uses.join(", ")}.`);
  }
}

function offerNewerModels(catalog: Catalog): void {
  for (const [key, { model }] of configuredPairs(loadConfig())) {
    const newest = newestLike(catalog, model);
    const gone = !findModel(catalog, model);
    if (!gone && (!newest || newest === model)) continue;
    const news = gone ? `${model} is not in Codex's catalog` : `${newest} is newer than ${model}`;
    console.log(`${news}: tokenx config set ${key} ${newest ?? defaultSlug(catalog, key)}`);
  }
}
