import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { codexHome } from "../../system/paths.ts";
import { TRANSCRIPT_NAME } from "../../usage/files.ts";
import { readLines } from "./lines.ts";
import { parseRow, type ThreadMeta } from "./window.ts";

/** The paths of the transcripts that are not archived, plain or compressed. */
export function liveTranscripts(): string[] {
  const sessions = join(codexHome(), "sessions");
  if (!existsSync(sessions)) return [];
  return (readdirSync(sessions, { recursive: true }) as string[])
    .filter((name) => TRANSCRIPT_NAME.test(name))
    .map((name) => join(sessions, name));
}

/** Also reads a compressed file, which hooks never meet and so need not load a decoder for. */
export function readAnyThreadMeta(path: string): ThreadMeta | undefined {
  let meta: ThreadMeta | undefined;
  try {
    readLines(path, ({ bytes, start, end }) => {
      meta = parseRow(bytes.subarray(start, end))?.payload;
      return true;
    });
  } catch {}
  return meta;
}
