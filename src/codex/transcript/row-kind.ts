import { type LineView, lineText } from "../../system/lines.ts";
import { parseRow } from "./rows.ts";

const ROW_TYPES = [
  "response_item",
  "event_msg",
  "token_usage_record",
  "turn_context",
  "session_meta",
  "compacted",
] as const;
const EVENT_TYPES = [
  "item_completed",
  "token_count",
  "task_started",
  "user_message",
  "thread_settings_applied",
  "task_complete",
  "turn_aborted",
] as const;

/** An event of a type that is not listed is an `event_msg`; any other row is `unknown`. */
export type RowKind =
  (typeof ROW_TYPES)[number] | (typeof EVENT_TYPES)[number] | "unknown" | "blank" | "damaged";

/** Nearly every byte of a transcript is conversation, so a row is known by its first bytes. */
export function rowKind(line: LineView): RowKind {
  return kindFromHead(line) ?? kindFromJson(line);
}

/** Whether a completed item is a prompt; most are long tool results. */
export function mayBeUserItem({ bytes, start, end }: LineView): boolean {
  const head = bytes.toString("latin1", start, Math.min(end, start + ITEM_HEAD_BYTES));
  return (/"item":\{"type":"(\w+)"/.exec(head)?.[1] ?? "UserMessage") === "UserMessage";
}

/** What a response item is, as far as usage goes. Most are long texts. */
export function itemKind({ bytes, start, end }: LineView): "call" | "effort" | undefined {
  const limit = Math.min(end, start + ITEM_TYPE_BYTES);
  let at = start + ITEM_SEARCH_FROM;
  while (at < limit && bytes[at] !== OPEN_BRACE) at++;
  if (!matches(bytes, at, ITEM_START)) return undefined;
  at += ITEM_START.length;
  if (matches(bytes, at, EFFORT_UPDATE)) return "effort";
  while (at < limit && bytes[at] !== QUOTE) at++;
  return matches(bytes, at - CALL.length, CALL) ? "call" : undefined;
}

const ITEM_SEARCH_FROM = 68;
const ITEM_TYPE_BYTES = 140;
const ITEM_START = Buffer.from('{"type":"');
const EFFORT_UPDATE = Buffer.from('configuration_update"');
const CALL = Buffer.from("_call");
const ITEM_HEAD_BYTES = 320;
/** No timestamp ends before this. */
const TYPE_SEARCH_FROM = 35;
const TYPE_SEARCH_BYTES = 80;
const [QUOTE, COMMA, OPEN_BRACE, CLOSE_BRACE, RETURN] = Buffer.from('",{}\r');
const ROW_START = Buffer.from('{"timestamp":"');
const TYPE_KEY = Buffer.from(',"type":"');
const EVENT_START = Buffer.from('event_msg","payload":{"type":"');
const withBytes = <Name extends string>(name: Name) => ({ name, bytes: Buffer.from(`${name}"`) });
const ROWS = ROW_TYPES.map(withBytes);
const EVENTS = EVENT_TYPES.map(withBytes);

// Undefined for a row that is not laid out as Codex writes it.
function kindFromHead({ bytes, start, end, cut }: LineView): RowKind | undefined {
  const whole = cut || bytes[end - (bytes[end - 1] === RETURN ? 2 : 1)] === CLOSE_BRACE;
  if (!whole || !matches(bytes, start, ROW_START)) return undefined;
  const limit = Math.min(end, start + TYPE_SEARCH_BYTES);
  for (let at = start + TYPE_SEARCH_FROM; at < limit && bytes[at] !== OPEN_BRACE; at++) {
    if (bytes[at] !== COMMA || bytes[at + 1] !== QUOTE || !matches(bytes, at, TYPE_KEY)) continue;
    const name = at + TYPE_KEY.length;
    const type = nameAt(bytes, name, ROWS) ?? "unknown";
    if (type !== "event_msg") return type;
    if (!matches(bytes, name, EVENT_START)) return undefined;
    return nameAt(bytes, name + EVENT_START.length, EVENTS) ?? type;
  }
  return undefined;
}

function kindFromJson(line: LineView): RowKind {
  if (line.cut) return "damaged";
  const text = lineText(line).trim();
  if (!text) return "blank";
  const row = parseRow<{ type?: string }>(text);
  if (!row) return "damaged";
  const type = ROW_TYPES.find((name) => name === row.type) ?? "unknown";
  if (type !== "event_msg") return type;
  return EVENT_TYPES.find((name) => name === row.payload?.type) ?? type;
}

function nameAt(
  bytes: Buffer,
  at: number,
  names: { name: RowKind; bytes: Buffer }[],
): RowKind | undefined {
  for (const candidate of names) if (matches(bytes, at, candidate.bytes)) return candidate.name;
  return undefined;
}

function matches(bytes: Buffer, at: number, expected: Buffer): boolean {
  for (let index = 0; index < expected.length; index++) {
    if (bytes[at + index] !== expected[index]) return false;
  }
  return true;
}
