import { stripVTControlCharacters } from "node:util";
import { readTitles } from "../codex/titles.ts";
import { holdsSecret } from "../prompt/secrets.ts";
import { codexHome } from "../system/paths.ts";
import { withoutControls } from "./format.ts";
import { folderOf, type ThreadGroup } from "./threads.ts";
import type { ThreadNames } from "./types.ts";

/** Read anew for each report, and only for the threads that it shows. */
export function readNames(threads: ThreadGroup[]): Map<ThreadGroup, ThreadNames> {
  const titles = readTitles(threads.flatMap(({ id }) => id ?? []));
  return new Map(
    threads.map((thread) => {
      const title = titles.get(thread.id ?? "")?.slice(0, SCANNED_CHARS);
      const folder = folderOf(thread)?.split(/[/\\]/).findLast(Boolean);
      // A title can be a whole first prompt, with a pasted log whose colour codes hide a key's start.
      const shown =
        title && ![title, plainText(title)].some(holdsSecret) ? asLine(title) : undefined;
      return [thread, { title: shown, project: folder && asLine(folder) }];
    }),
  );
}

/** One short line that cannot steer a terminal or change the order of the text around it. */
export function asLine(text: string): string | undefined {
  const plain = plainText(text)
    // A variation selector changes a character's width, and marks can pile up over other lines.
    .replace(/[\p{Cs}\p{Variation_Selector}]/gu, "")
    .replace(/(\p{M}{3})\p{M}+/gu, "$1");
  const characters = [...plain.replace(/ +/g, " ").trim()];
  const end = characters.length > MAX_CHARACTERS ? "…" : "";
  return characters.slice(0, MAX_CHARACTERS).join("") + end || undefined;
}

/** A warning without its example file and the user's home folder. */
export const withoutPaths = (warning: string): string =>
  warning.replace(/ See \S*sessions.*$/, "").replaceAll(codexHome(), "$CODEX_HOME");

const plainText = (text: string): string =>
  withoutControls(stripVTControlCharacters(text).replace(/[\t-\r\x85\p{Z}]/gu, " "));

const MAX_CHARACTERS = 100;
const SCANNED_CHARS = 1000;
