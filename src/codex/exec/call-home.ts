import { existsSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { codexHome } from "../../system/paths.ts";
import { makeScratchFolder, type ScratchFolder } from "../../system/scratch-folder.ts";
import type { ConfigLayer } from "../config-layers.ts";

/** Not the system's temp folder, where a sandboxed command could plant a config for the call. */
export const makeCallFolder = (): ScratchFolder =>
  makeScratchFolder(join(codexHome(), "tmp", "tokenx-"));

const LEFT_OUT = /^(AGENTS(\.override)?\.md|tmp|tokenx)$/i;

/**
 * No setting keeps the global AGENTS.md out of a request, so the call gets a home of links to all
 * else. Codex reads and renews the login through its link. Returns the home to use.
 */
export function homeWithoutInstructions(folder: string, layers: ConfigLayer[]): string {
  const home = codexHome();
  if (!hasGlobalInstructions() || isLoginBoundToHome(layers)) return home;
  try {
    const back = relative(realpathSync(folder), realpathSync(home));
    for (const name of readdirSync(home)) {
      if (!LEFT_OUT.test(name)) symlinkSync(join(back, name), join(folder, name));
    }
    return folder;
  } catch {
    // Windows lets only some accounts make links.
    return home;
  }
}

export const hasGlobalInstructions = (): boolean =>
  ["AGENTS.md", "AGENTS.override.md"].some((name) => existsSync(join(codexHome(), name)));

/** The system's keyring files a login under the path of Codex's home. */
export const isLoginBoundToHome = (layers: ConfigLayer[]): boolean =>
  layers.some(
    ({ cli_auth_credentials_store: store, model_providers = {} }) =>
      store === "keyring" ||
      store === "auto" ||
      Object.values(model_providers).some(({ gateway_oauth }) => gateway_oauth),
  );
