import type { UsageReport } from "./types.ts";

const CHUNK_CHARS = 64 * 1024;

/** One row to a line, in pieces: a history of many threads is never one string in memory. */
export function writeJson(report: UsageReport, write: (text: string) => void): void {
  let text = "{";
  for (const [position, [key, value]] of Object.entries(report).entries()) {
    text += `${position > 0 ? "," : ""}\n  ${JSON.stringify(key)}: `;
    if (!Array.isArray(value) || value.length === 0) {
      text += JSON.stringify(value, null, 2).replaceAll("\n", "\n  ");
      continue;
    }
    for (const [index, row] of value.entries()) {
      text += `${index > 0 ? "," : "["}\n    ${JSON.stringify(row)}`;
      if (text.length < CHUNK_CHARS) continue;
      write(text);
      text = "";
    }
    text += "\n  ]";
  }
  write(`${text}\n}\n`);
}
