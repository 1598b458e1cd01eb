import { join } from "node:path";
import { projectFolders } from "../codex/config-stamp.ts";
import type { CodexRun } from "../codex/run.ts";
import { PROJECT_FILE, withProjectFile } from "../config/project.ts";
import type { Config } from "../config/schema.ts";
import { errorCode } from "../domain/errors.ts";
import type { Pair } from "../domain/pairs.ts";
import type { Store } from "../store/store.ts";
import { statOf } from "../system/files.ts";
import { codexHome } from "../system/paths.ts";

/** What a trusted project adds. Codex is asked only where a project has settings. */
export async function applyProject(
  config: Config,
  run: CodexRun,
  store: Store | undefined,
): Promise<{ config: Config; projectPair?: Pair | undefined }> {
  if (!config.enabled || !hasProjectSettings(run.cwd)) return { config };
  const folders = projectFolders(run.cwd);
  try {
    const { codexSettings } = await import("../codex/config.ts");
    const { projectPair, trustedLevels } = await codexSettings({ store, run });
    const files = trustedLevels.map((level) => join(folders[level] ?? "", PROJECT_FILE));
    return { config: files.reduceRight(withProjectFile, config), projectPair };
  } catch (error) {
    // Reports and dry runs work without Codex, and then no project is trusted.
    if (errorCode(error) === "codex_missing") return { config };
    throw error;
  }
}

export const hasProjectSettings = (cwd: string): boolean => projectFolders(cwd).some(holdsSettings);

function holdsSettings(folder: string): boolean {
  const own = statOf(folder);
  if (!own) return false;
  const home = statOf(codexHome());
  if (own.ino === home?.ino && own.dev === home.dev) return false;
  return ["config.toml", PROJECT_FILE].some((name) => statOf(join(folder, name)));
}
