import { type LineView, lineText } from "../../system/lines.ts";
import { parseRow, type Row, type TokenCount, type UsageRecord, type WireUsage } from "./rows.ts";

// A history has a usage row for every request, and parsing them as JSON would be half of a report's
// time. So a row that is laid out just as Codex writes it is matched instead.

export function parseUsageRecord(line: LineView): Row<UsageRecord> | undefined {
  const text = lineText(line);
  const found = RECORD.exec(text) as string[] | null;
  if (!found) return parseRow(text);
  const [, timestamp = "", thread_id = "", turn_id = "", root_turn_id = "", model = ""] = found;
  const payload = { thread_id, turn_id, root_turn_id, model, usage: usageAt(found, 6) };
  return { timestamp, type: "token_usage_record", payload };
}

/** A `token_count` event, perhaps without its rate limits. */
export function parseTotals(line: LineView): Row<TokenCount> | undefined {
  const text = lineText(line);
  const found = COUNT.exec(text) as string[] | null;
  if (!found) return parseRow(text);
  const info = { total_token_usage: usageAt(found, 2), last_token_usage: usageAt(found, 6) };
  return { timestamp: found[1] ?? "", payload: { info } };
}

const usageAt = (found: string[], first: number): WireUsage => ({
  input_tokens: Number(found[first]),
  cached_input_tokens: Number(found[first + 1]),
  cache_write_input_tokens: Number(found[first + 2] ?? 0),
  output_tokens: Number(found[first + 3]),
});

const START = String.raw`^\{"timestamp":"([\w:.+-]+)",(?:"ordinal":\d+,)?"type":`;
const NAME = String.raw`[\w.-]*`;
const USAGE = String.raw`\{"input_tokens":(\d+),"cached_input_tokens":(\d+),(?:"cache_write_input_tokens":(\d+),)?"output_tokens":(\d+),["\w:,]*\}`;
/** No other row has been written into the middle of this one. */
const REST = String.raw`(?!.*\{"timestamp")`;

const RECORD = new RegExp(
  String.raw`${START}"token_usage_record","payload":\{"thread_id":"(${NAME})","turn_id":"(${NAME})","session_id":"${NAME}","root_turn_id":"(${NAME})","response_id":"${NAME}","model":"(${NAME})","usage":${USAGE}(?:,"\w+":\{["\w:,]*\})*\}\}$`,
);
const COUNT = new RegExp(
  String.raw`${START}"event_msg","payload":\{"type":"token_count","info":\{"total_token_usage":${USAGE},"last_token_usage":${USAGE}${REST}`,
);
