import { existsSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { errorCode } from "../../domain/errors.ts";
import { statOf } from "../../system/files.ts";
import { codexHome } from "../../system/paths.ts";
import { makeScratchFolder, type ScratchFolder } from "../../system/scratch-folder.ts";
import type { CodexConfig } from "../config-types.ts";
import { usesLogin } from "../environment.ts";
import { callSkipped, type ThreadAccount } from "./thread-account.ts";

/** Not the system's temp folder, where a sandboxed command could plant a config for the call. */
export const makeCallFolder = (): ScratchFolder =>
  makeScratchFolder(join(codexHome(), "tmp", "tokenx-"));

const LEFT_OUT = /^(AGENTS(\.override)?\.md|tmp|tokenx)$/i;

/**
 * No setting keeps the global AGENTS.md out of a request, so the call gets a home of links to all
 * else. Codex reads the login through its link. Returns the home to use.
 */
export function homeWithoutInstructions(folder: string): string {
  const home = codexHome();
  if (!hasGlobalInstructions()) return home;
  try {
    const back = relative(realpathSync(folder), realpathSync(home));
    for (const name of readdirSync(home)) {
      if (!LEFT_OUT.test(name)) symlinkSync(join(back, name), join(folder, name));
    }
    return folder;
  } catch (error) {
    // Windows lets only some accounts make links.
    const cause = `TokenX may not make symbolic links (${errorCode(error)})`;
    throw callSkipped(`${cause}, so Codex would send your global AGENTS.md too.`);
  }
}

/** The system's keyring files a login under the path of Codex's home, so no other home has it. */
export function requireMovableLogin(codex: CodexConfig, account: ThreadAccount): void {
  const { providerId, provider } = account;
  const store =
    codex.requirements.cliAuthCredentialsStore ?? codex.config.cli_auth_credentials_store;
  // Under `auto`, Codex removes the file once the keyring has the login.
  const inKeyring =
    store === "keyring" || (store === "auto" && !existsSync(join(codexHome(), "auth.json")));
  const hasCloudLayers = codex.layers.some(({ name }) => name.type === "enterpriseManaged");
  const isNeeded = usesLogin(providerId, provider) || hasCloudLayers;
  if (hasGlobalInstructions() && (provider?.gateway_oauth || (inKeyring && isNeeded))) {
    throw callSkipped("With a login in the keyring, Codex would send your global AGENTS.md too.");
  }
}

const hasGlobalInstructions = (): boolean =>
  ["AGENTS.md", "AGENTS.override.md"].some((name) => statOf(join(codexHome(), name))?.size);
