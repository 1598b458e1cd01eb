import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { holdsKey } from "../key.ts";
import { codexPrivatePaths } from "./private-paths.ts";

// Where people export keys. A login shell would run these, and whatever they source in turn.
const SHELL_FILES =
  ".profile .bash_profile .bash_login .bashrc .bash_history .zshenv .zprofile .zshrc .zlogin .zsh_history .config/fish .config/environment.d";

const MAX_ENV_FILE_BYTES = 1024 * 1024;

/** The usual homes of the DeepSeek key and of the user's own login. Each one exists. */
export function hiddenFiles(project: string, key: string): string[] {
  const shellFiles = SHELL_FILES.split(" ").map((name) => join(homedir(), name));
  const envFiles = [project, homedir()].flatMap((folder) => envFilesWith(key, folder));
  return [...codexPrivatePaths(), ...shellFiles, ...envFiles]
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => !statSync(path).isCharacterDevice());
}

const envFilesWith = (key: string, folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => /^\.env|\.env$/.test(name))
    .map((name) => join(folder, name))
    .filter((path) => holdsKey(readIfSmall(path), key));

function readIfSmall(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_ENV_FILE_BYTES ? readFileSync(path, "utf8") : "";
  } catch {
    // What TokenX cannot read, a worker cannot either.
    return "";
  }
}
