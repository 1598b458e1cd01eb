import type { Node } from "jsonc-parser";
import {
  parseSettings,
  settingIn,
  textOf,
  withFirstEntry,
  withoutEntry,
  withValueText,
} from "../../system/jsonc-setting.ts";

// The text of one settings.json, before and after.

export const EDITOR_KEY = "chatgpt.cliExecutable";

/** What it takes to put the text back, besides removing the key. */
export interface Undo {
  /** The empty value that the key had, as it was written. */
  value?: string;
  /** What was appended to a text that had no object. */
  object?: string;
  /** What was added to keep the key out of Settings Sync. */
  unsynced?: "list" | "item";
}

/** The program that the settings name. One that is not text is given as it is written. */
export function programIn(what: string, text: string): string | undefined {
  const node = programNodes(parseSettings(what, text)).find((node) => !isEmpty(node));
  return node && (node.type === "string" ? node.value : textOf(text, node));
}

export function withProgram(what: string, text: string, program: string): [string, Undo] {
  const tree = parseSettings(what, text);
  if (!tree) {
    const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
    const object = `${/^\uFEFF?$|\n$/.test(text) ? "" : "\n"}{\n}\n`.replaceAll("\n", lineEnd);
    return [withProgram(what, text + object, program)[0], { object }];
  }
  const json = JSON.stringify(program);
  const old = settingIn(tree, EDITOR_KEY);
  if (!old) return [withFirstEntry(text, tree, `"${EDITOR_KEY}": ${json}`), {}];
  return [withValueText(text, old, json), isEmpty(old) ? { value: textOf(text, old) } : {}];
}

/** Settings Sync would carry the path to machines where it leads nowhere, and Codex would not start. */
export function withoutSync(what: string, text: string): [string, Undo] {
  const tree = parseSettings(what, text);
  const list = settingIn(tree, UNSYNCED_KEY);
  if (tree && !list) {
    return [
      withFirstEntry(text, tree, `"${UNSYNCED_KEY}": ["${EDITOR_KEY}"]`),
      { unsynced: "list" },
    ];
  }
  // A minus before the key is the user's wish to sync it.
  const isListed = list?.children?.some(({ value }) => `${value}`.replace(/^-/, "") === EDITOR_KEY);
  if (list?.type !== "array" || isListed) return [text, {}];
  return [withFirstEntry(text, list, `"${EDITOR_KEY}"`), { unsynced: "item" }];
}

/** Whatever the user has changed since then stays. */
export function withoutProgram(
  what: string,
  text: string,
  isOurs: (program: string) => boolean,
  undo: Undo,
): string {
  const tree = parseSettings(what, text);
  const node = programNodes(tree).find(({ type, value }) => type === "string" && isOurs(value));
  if (node) {
    const rest = undo.value ? withValueText(text, node, undo.value) : withoutEntry(text, node);
    return withoutProgram(what, rest, isOurs, undo);
  }
  const list = undo.unsynced && settingIn(tree, UNSYNCED_KEY);
  const item = list?.children?.find(({ value }) => value === EDITOR_KEY);
  const isOnlyOurs = undo.unsynced === "list" && list?.children?.length === 1;
  const rest = list && item ? withoutEntry(text, isOnlyOurs ? list : item) : text;
  return undo.object && rest.endsWith(undo.object) ? rest.slice(0, -undo.object.length) : rest;
}

const UNSYNCED_KEY = "settingsSync.ignoredSettings";

/** The editor reads the key in either spelling. */
const programNodes = (tree: Node | undefined): Node[] =>
  [settingIn(tree, EDITOR_KEY), settingIn(settingIn(tree, "chatgpt"), "cliExecutable")].flatMap(
    (node) => node ?? [],
  );

const isEmpty = ({ value }: Node): boolean => value === null || value === "";
