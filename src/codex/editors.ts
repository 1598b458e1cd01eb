import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, relative } from "node:path";

/** VS Code or one of its forks, as it would be laid out on this machine. */
export interface Editor {
  name: string;
  /** There once the editor has run. */
  folder: string;
  /** The folder of its settings.json. */
  settings: string;
  extensions: string;
}

/** The editor's name, its folder in the home, and its Flatpak with that one's data folder. */
const EDITORS = [
  ["Code", ".vscode", "com.visualstudio.code", "vscode"],
  ["Code - Insiders", ".vscode-insiders", "com.visualstudio.code.insiders", "vscode-insiders"],
  ["Code - OSS", ".vscode-oss", "com.visualstudio.code-oss", "vscode"],
  ["VSCodium", ".vscode-oss", "com.vscodium.codium", "codium"],
  ["VSCodium - Insiders", ".vscodium-insiders"],
  ["Cursor", ".cursor"],
  ["Windsurf", ".windsurf"],
  ["Windsurf - Next", ".windsurf-next"],
  ["Kiro", ".kiro"],
  ["Trae", ".trae"],
  ["Positron", ".positron"],
  ["Antigravity", ".antigravity"],
] as const;

/** The other end of an SSH, WSL or container window. */
const SERVERS =
  "vscode-server vscode-server-insiders vscodium-server cursor-server windsurf-server";

export function knownEditors(): Editor[] {
  const configs =
    process.platform === "darwin"
      ? inHome("Library/Application Support")
      : xdgFolder("XDG_CONFIG_HOME", ".config");
  const codeServer = join(xdgFolder("XDG_DATA_HOME", ".local/share"), "code-server");
  return [
    ...EDITORS.flatMap(([name, own, flatpak, data = ""]) => {
      const native = editor(name, join(configs, name), inHome(own));
      if (!flatpak) return [native];
      const box = inHome(".var/app", flatpak);
      return [
        native,
        editor(`${name} (Flatpak)`, join(box, "config", name), join(box, "data", data)),
      ];
    }),
    editor("code-server", codeServer, codeServer),
    ...SERVERS.split(" ").map((name) =>
      editor(name, inHome(`.${name}`, "data"), inHome(`.${name}`), "Machine"),
    ),
  ];
}

/** The copies of Codex that this editor's Codex extension ships, one for each release of it. */
export const shippedCodexes = ({ extensions }: Editor): string[] =>
  (existsSync(extensions) ? readdirSync(extensions) : [])
    .filter((name) => name.startsWith(EXTENSION))
    .map((name) => join(extensions, name, shippedPath()))
    .filter(existsSync);

export const newestShippedCodex = (): string | undefined =>
  knownEditors()
    .flatMap(shippedCodexes)
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)[0];

/** The same copies as patterns for `sh`, which has to find them when Node is gone. */
export function shippedCodexPatterns(quote: (text: string) => string): string[] {
  return [...new Set(knownEditors().map(({ extensions }) => extensions))].map((folder) => {
    const below = relative(homedir(), folder);
    const start = below.startsWith("..") ? quote(folder) : `"$HOME"/${quote(below)}`;
    return `${start}/${EXTENSION}*/${shippedPath()}`;
  });
}

const EXTENSION = "openai.chatgpt-";

function shippedPath(): string {
  const system = process.platform === "darwin" ? "macos" : process.platform;
  return `bin/${system}-${process.arch === "arm64" ? "aarch64" : "x86_64"}/codex`;
}

const editor = (name: string, folder: string, data: string, settings = "User"): Editor => ({
  name,
  folder,
  settings: join(folder, settings),
  extensions: join(data, "extensions"),
});

const inHome = (...names: string[]): string => join(homedir(), ...names);

function xdgFolder(variable: string, usual: string): string {
  const set = process.env[variable] ?? "";
  return isAbsolute(set) ? set : inHome(usual);
}
