import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Editor, knownEditors } from "../../codex/editors.ts";
import { TokenXError } from "../../domain/errors.ts";
import { linkTarget, readVerbatim, removeIfEmpty, replaceFile } from "../../system/files.ts";
import { statePath } from "../../system/paths.ts";
import { withRollback } from "../rollback.ts";
import { isLostStandIn, isStandIn, standInPath } from "../stand-in.ts";
import { isWindows } from "../start-script.ts";
import {
  EDITOR_KEY,
  programIn,
  type Undo,
  withoutProgram,
  withoutSync,
  withProgram,
} from "./setting.ts";

export interface SettingsFile {
  name: string;
  path: string;
  editor: Editor;
}

/** By settings file: what `install --editor` did to it. */
type Receipt = Record<string, Undo & { made?: "file" | "folder" }>;

/** The settings of each editor that has run on this machine, and of its profiles that have their own. */
export const settingsFiles = (): SettingsFile[] =>
  knownEditors()
    .filter(({ folder }) => existsSync(folder))
    .flatMap((editor) => {
      const profiles = join(editor.settings, "profiles");
      const others = (existsSync(profiles) ? readdirSync(profiles) : [])
        .map((id) => join(profiles, id, "settings.json"))
        .filter(existsSync)
        .map((path) => ({ name: `A profile of ${editor.name}`, path, editor }));
      return [
        { name: editor.name, path: join(editor.settings, "settings.json"), editor },
        ...others,
      ];
    });

export function requireEditors(): void {
  if (isWindows()) {
    const message =
      "--editor does not work on Windows, where an editor can only start an .exe. Run it inside WSL, or run `tokenx install` without it.";
    throw new TokenXError("unsupported", message);
  }
  if (settingsFiles().length > 0) return;
  const message = `No VS Code, or fork of it, has run in this home. Start it once and try again, or run \`tokenx install\` and set ${EDITOR_KEY} to ${standInPath()} yourself.`;
  throw new TokenXError("no_editor", message);
}

/** Points every editor at the stand-in, or else none. Returns what to say. */
export async function setEditors(): Promise<string[]> {
  const files = settingsFiles();
  const paths = files.map(({ path }) => path);
  const newFolders = paths.map(dirname).filter((folder) => !existsSync(folder));
  try {
    return await withRollback([receiptPath(), ...paths], async () => files.map(setEditor));
  } catch (error) {
    newFolders.forEach(removeIfEmpty);
    throw error;
  }
}

/** Also where the user set it by hand: the editor could not start a file that is gone. */
export function unsetEditors<T>(thenDo: () => Promise<T>): Promise<T> {
  const receipt = readReceipt();
  const named = settingsFiles().flatMap(({ path }) => (namesStandIn(path) ? path : []));
  const paths = [...new Set([...Object.keys(receipt), ...named])].filter(existsSync);
  return withRollback([receiptPath(), ...paths], () => {
    for (const path of paths) unsetEditor(path, receipt[path] ?? {});
    rmSync(receiptPath(), { force: true });
    return thenDo();
  });
}

export function readSettings(path: string): string {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  const message = `${path} is not UTF-8 text. Save it as UTF-8, then try again.`;
  throw new TokenXError("invalid_json", message);
}

export function readReceipt(): Receipt {
  try {
    return { ...JSON.parse(readVerbatim(receiptPath())) };
  } catch {
    // Without it the setting is still found and removed.
    return {};
  }
}

const receiptPath = (): string => statePath("editors.json");

function setEditor({ name, path, editor }: SettingsFile): string {
  const before = readSettings(path);
  const found = programIn(path, before);
  const isSet = !!found && isStandIn(found);
  if (found && !isSet && !isLostStandIn(found)) {
    return `${name} is not routed: your own ${EDITOR_KEY}, ${found}, stays in ${path}. Remove it there, then run this again.`;
  }
  const [set, undo] = isSet ? [before, {}] : withProgram(path, before, standInPath());
  const syncs = existsSync(join(editor.settings, "sync"));
  const [after, undoSync] = syncs ? withoutSync(path, set) : [set, {}];
  if (after !== before) {
    const made = !existsSync(path) && { made: existsSync(dirname(path)) ? "file" : "folder" };
    const receipt = readReceipt();
    const entry = { ...receipt[path], ...undo, ...undoSync, ...made };
    replaceFile(receiptPath(), JSON.stringify({ ...receipt, [path]: entry }, null, 2));
    replaceFile(path, after);
  }
  return `${name} starts Codex through TokenX once you reload it (${EDITOR_KEY} in ${path}).`;
}

function unsetEditor(path: string, { made, ...undo }: Receipt[string]): void {
  if (!namesStandIn(path) && !undo.unsynced) return;
  const before = readSettings(path);
  const isOurs = (program: string): boolean => isStandIn(program) || isLostStandIn(program);
  const after = withoutProgram(path, before, isOurs, undo);
  if (made && after === "") {
    rmSync(linkTarget(path));
    if (made === "folder") removeIfEmpty(dirname(path));
  } else if (after !== before) replaceFile(path, after);
}

/** A file that has nothing to do with TokenX is not judged, and so cannot stop an uninstall. */
export function namesStandIn(path: string): boolean {
  try {
    const text = readVerbatim(path);
    return /tokenx\\?\/bin\\?\/codex/.test(text) || isStandIn(programIn(path, text) ?? "");
  } catch {
    return false;
  }
}
