import { rowsFromEnd } from "../codex/transcript/backward.ts";
import { isCompressed, locateTranscript } from "../codex/transcript/files.ts";
import { readLines } from "../codex/transcript/forward.ts";
import { earlierFileOf, type HistoryBase } from "../codex/transcript/meta.ts";
import { canReadOn, type Place, placeAt } from "../codex/transcript/place.ts";
import { rowKind } from "../codex/transcript/row-kind.ts";
import { parseRow, type Row, timeOf } from "../codex/transcript/rows.ts";
import { type LineView, lineText } from "../system/lines.ts";
import { RecentMap } from "../system/recent.ts";
import { GAUGE_KINDS, GAUGE_MEMORY_MS, type GaugeFields, Gauges, totalsOf } from "./gauges.ts";

/**
 * A thread's history and quota. The first look starts near the end of the transcript, and later ones
 * read only what is new. A thread whose file is missing or unreadable is empty.
 */
export function readGauges(named: string | null | undefined): Pick<Gauges, "history" | "quota"> {
  let gauges = new Gauges();
  try {
    const path = named && locateTranscript(named);
    if (path) gauges = readOn(path);
  } catch {}
  return { history: gauges.history, quota: gauges.quota };
}

/** The gauges at the start of a file: for a fork or a revert, those of the row it goes on from. */
export function inheritedGauges(path: string, paths?: string[], endOrdinal = Infinity): Gauges {
  try {
    const earlier = earlierFileOf(path, endOrdinal, paths);
    if (earlier) return firstLook(earlier.path, earlier.base, paths).gauges;
  } catch {}
  return new Gauges();
}

const followed = new RecentMap<{ gauges: Gauges; place: Place }>();

function readOn(path: string): Gauges {
  const known = followed.get(path);
  const { gauges, offset } =
    known && canReadOn(path, known.place)
      ? fold(known.gauges, path, known.place.offset)
      : firstLook(path);
  return followed.set(path, { gauges, place: placeAt(path, offset) }).gauges;
}

function firstLook(path: string, end?: HistoryBase, paths?: string[]) {
  const from = isCompressed(path) ? 0 : startOfRecentRows(path, end);
  const gauges = from ? new Gauges() : inheritedGauges(path, paths, end?.end_ordinal_exclusive);
  return fold(gauges, path, from, end);
}

function fold(gauges: Gauges, path: string, from: number, end?: HistoryBase) {
  const add = (line: LineView): void => {
    const row = GAUGE_KINDS.includes(rowKind(line)) && parseRow<GaugeFields>(lineText(line));
    if (row && isBefore(row, end)) gauges.add(row);
  };
  return { gauges, offset: readLines(path, add, from, end?.end_byte_offset).offset };
}

/** The offset of a turn that began before all that the gauges would remember; 0 if none did. */
function startOfRecentRows(path: string, end: HistoryBase | undefined): number {
  const kinds = GAUGE_KINDS.filter((kind) => kind !== "compacted");
  const totals = new Set<string | undefined>();
  let activeAt = 0;
  let hasRequest = false;
  let isOld = false;
  for (const [row, offset] of rowsFromEnd<GaugeFields>(path, kinds, end?.end_byte_offset)) {
    const at = timeOf(row.timestamp);
    if (!at || !row.payload || !isBefore(row, end)) continue;
    if (row.type === "turn_context") {
      if (hasRequest && isOld) return offset;
      continue;
    }
    activeAt ||= at;
    // A count can be a mere repeat; two that differ have a request between them.
    if (row.payload.info) totals.add(totalsOf(row.payload));
    hasRequest ||= row.type === "token_usage_record" || totals.size > 1;
    const tellsOfRequest = row.type === "token_usage_record" || !!row.payload.info;
    isOld ||= tellsOfRequest && at < activeAt - GAUGE_MEMORY_MS;
  }
  return 0;
}

const isBefore = ({ ordinal = 0 }: Row<unknown>, end: HistoryBase | undefined): boolean =>
  ordinal < (end?.end_ordinal_exclusive ?? Infinity);
