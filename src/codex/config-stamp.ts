import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { version } from "../../package.json";
import { fileStamp, statOf } from "../system/files.ts";
import { codexHome } from "../system/paths.ts";
import { findFlag, readCommandLine } from "./command-line.ts";
import type { ResolvedRun } from "./run.ts";

/** A text that changes with TokenX, and with any file that Codex may read for this run. It reads none. */
export function configStamp({ cwd, flags, binary }: ResolvedRun): string {
  const home = codexHome();
  const folders = [systemFolder(), ...configFolders(cwd)].filter(statOf);
  const paths = [
    binary,
    profilePath(flags) ?? "",
    // Another account can bring other layers.
    join(home, "auth.json"),
    ...[systemFolder(), home].map((folder) => join(folder, "managed_config.toml")),
    join(systemFolder(), "requirements.toml"),
    ...folders.flatMap((folder) => [
      join(folder, "config.toml"),
      join(folder, "hooks.json"),
      ...roleFiles(join(folder, "agents")),
    ]),
  ];
  return [version, cwd, ...flags, ...folders, ...paths.map(fileStamp)].join("\0");
}

/** The user's folder of Codex settings, and each that a project may have, trusted or not. */
export const configFolders = (cwd: string): string[] => [
  ...new Set([codexHome(), ...projectFolders(cwd).reverse()]),
];

/** The path of `.codex` in this folder and in each above it, whether or not there is one. */
export function projectFolders(cwd: string): string[] {
  const folders: string[] = [];
  for (let folder = resolve(cwd); ; folder = dirname(folder)) {
    folders.push(join(folder, ".codex"));
    if (dirname(folder) === folder) return folders;
  }
}

export function profilePath(flags: string[]): string | undefined {
  const name = flags.length > 0 && findFlag(readCommandLine(flags), "profile")?.value;
  return name ? join(codexHome(), `${name}.config.toml`) : undefined;
}

export const roleFiles = (folder: string): string[] =>
  statOf(folder)?.isDirectory()
    ? readdirSync(folder, { recursive: true, encoding: "utf8" })
        .filter((name) => name.endsWith(".toml"))
        .map((name) => join(folder, name))
    : [];

const systemFolder = (): string =>
  process.platform === "win32"
    ? join(process.env.ProgramData ?? "C:\\ProgramData", "OpenAI", "Codex")
    : "/etc/codex";
