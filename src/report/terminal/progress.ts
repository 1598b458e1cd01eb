import { percent } from "../format.ts";
import { bar } from "./text.ts";

export interface Progress {
  update(doneBytes: number, totalBytes: number): void;
  clear(): void;
}

const QUIET_MS = 300;
const REDRAW_MS = 100;
const ERASE_LINE = "\r\x1b[K";

/** One line that appears only on a long scan, and leaves no trace. */
export function createProgress(write: (text: string) => void, now = Date.now): Progress {
  let nextDraw = now() + QUIET_MS;
  let drawn = false;
  return {
    update(doneBytes, totalBytes) {
      if (now() < nextDraw) return;
      nextDraw = now() + REDRAW_MS;
      drawn = true;
      const share = doneBytes / (totalBytes || 1);
      write(`${ERASE_LINE}Reading transcripts ${bar(share, 12)} ${percent(share)}`);
    },
    clear() {
      if (drawn) write(ERASE_LINE);
    },
  };
}
