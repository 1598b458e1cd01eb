import { statSync } from "node:fs";
import { lineText } from "../../system/lines.ts";
import { isCompressed } from "./files.ts";
import { type LineVisitor, readLines } from "./forward.ts";
import { type RowKind, rowKind } from "./row-kind.ts";
import { parseRow, type Row, type TurnContext } from "./rows.ts";

/** The effort of the thread's latest turn, which no hook event carries. */
export const readEffort = (path: string | null | undefined): string | undefined =>
  lastRow<TurnContext>(path, ["turn_context"])?.effort ?? undefined;

/** Codex fires no hook for a child that fails or is interrupted, but its transcript tells. */
export function hasTurnEnded(path: string): boolean {
  const last = lastRow<{ type: string }>(path, ["task_started", "task_complete", "turn_aborted"]);
  return last !== undefined && last.type !== "task_started";
}

/** The payload of the last row of these kinds. An ephemeral thread has no file, and so no row. */
export function lastRow<Payload>(
  path: string | null | undefined,
  kinds: readonly RowKind[],
): Payload | undefined {
  try {
    for (const [row] of path ? rowsFromEnd<Payload>(path, kinds) : []) {
      return row.payload ?? undefined;
    }
  } catch {}
  return undefined;
}

/** The rows of these kinds with their offsets, last first. It reads only as far back as asked. */
export function* rowsFromEnd<Payload>(
  path: string,
  kinds: readonly RowKind[],
  before = Infinity,
): Generator<[Row<Payload>, number]> {
  let end = Math.min(before, statSync(path).size);
  for (let window = isCompressed(path) ? Infinity : FIRST_WINDOW_BYTES; end > 0; window *= 4) {
    const from = Math.max(0, end - window);
    const to = end;
    const found: [string, number][] = [];
    const collect: LineVisitor = (line, offset) => {
      // The window may open in the middle of a line, which the next one then takes.
      if (offset === from && from > 0) return;
      end = Math.min(end, offset);
      if (!line.cut && kinds.includes(rowKind(line))) found.push([lineText(line), offset]);
    };
    readLines(path, collect, from, to);
    for (const [text, offset] of found.reverse()) {
      const row = parseRow<Payload>(text);
      if (row) yield [row, offset];
    }
    if (from === 0) return;
  }
}

const FIRST_WINDOW_BYTES = 4 * 1024;
