import { stripVTControlCharacters } from "node:util";
import { edges, skim } from "./skim.ts";

/** A prompt's lines, by who wrote them. */
export interface Passages {
  own: string;
  /** Someone else's prose, after a line such as "the ticket says:". */
  reported: string;
  /** Fenced text, block quotes, logs, diffs and code. */
  pasted: string;
}

const MAX_BLOCKS = 2000;
const FENCE = "\n```\n";

const BLOCK_START = /`{3,99}|~{3,99}|"""|<!--|^<([a-z][\w-]{0,40})(?: [^<>\n]{0,200})?>/gm;
/** Tags that wrap the request itself. */
const OWN_TAG = /^(?:task|goal|request|instructions?|objective|user[_-]?(?:query|request))$/;
const DIFF_START = /^(?:diff --git |@@ |--- \S|\+\+\+ \S|\*\*\* (?:Begin|Update|Add) )/;
const DIFF_LINE = /^(?:[-+ @\\*]|index |new file|deleted file|$)/;
const LIST_ITEM = /^\s*(?:[-*•]\s|\d{1,2}[.)、](?!\d))/;
const MACHINE_LINE = new RegExp(
  [
    /^(?: {4}|\t)/,
    // A shell prompt or a variable, but not a skill such as `$review`.
    /^\s*\$(?![a-z][\w:-]{0,99}(?:[ ,](?!=)|\.?$))/,
    /^\s*(?:[>%❯➜│┃|✓✔✗✘×●⚠+{}]|\/[/*]|\*\/|#[!\d]|#include|-- |<[/a-z]|"[\w.-]+":)/,
    /^\s*(?:\[[^\]\n]{1,40}\][ :[]|\[?\d{2,4}[-/:]\d\d[-/:]\d\d|[A-Z][a-z]{2} +\d+ \d\d:)/,
    /^\s*(?:at \S+ ?\(|at \S+:\d|File "|Traceback|Caused by|npm (?:ERR|WARN|error|warn)|E {2})/,
    /^\s*(?:ERROR|WARN|INFO|DEBUG|TRACE|FATAL|FAIL|PASS)(?:ING|ED)?\b/,
    /^\s*(?:(?:[Ee]rror|[Ww]arning|fatal|panic|remote|hint)(?:\[\w+\]| \w+\d)?:|Uncaught |An error occurred \(|thread ')/,
    /^\s*(?:[\w.$]{1,80}(?:Error|Exception|Warning)(?::| at )|[\w./\\-]{1,200}[:(]\d+[:,)]|\w+=\S+$)/,
    /^\s*(?:(?:const|let|var) \w+ ?[=:]|(?:def|func|fn|function) \w+\(|import .{0,200}["';]$|from \S+ import )/,
    /(?:[{}]|[)\]'"];)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** "[Image #1] this is wrong" and "[urgent] fix it" open a request, not a log. */
const OWN_HEADING = /^\[(?!error|warn|info|debug|fatal|\d)[^\]]{1,40}\]/i;
/** Where a log starts in the middle of a line. */
const INLINE_LOG =
  /[A-Za-z](?:Error|Exception|Denied)(?:: |\) when )|[:：] ?(?:\[\w|ERROR|FATAL|WARN|[Ee]rror:)/;
const NON_LATIN = /[\u0400-\u04ff\u3040-\u9fff\uac00-\ud7a3]/;

/** `introduces` says whether a line that ends in a colon announces someone else's text. */
export function splitPassages(prompt: string, introduces: (line: string) => boolean): Passages {
  const { outside, blocks } = cutBlocks(prompt);
  const text = skim(outside);
  const lines = (text.includes("\x1b") ? stripVTControlCharacters(text) : text)
    .trim()
    .split(/\r\n?|\n/);
  const passages = { own: "", reported: "", pasted: edges(blocks) };
  let state: "own" | "introduced" | "reported" | "diff" = "own";
  let inList = false;
  for (const [index, whole] of lines.entries()) {
    const line = whole.trimEnd();
    if (DIFF_START.test(line)) state = "diff";
    else if (state === "diff" && endsDiff(line, lines[index - 1])) state = "own";
    if (line === "") continue;
    inList = LIST_ITEM.test(line) || (inList && /^\s/.test(line));
    const headed = index === 0 && OWN_HEADING.test(line) && !lines[1]?.startsWith("[");
    if (state === "diff" || line === "```" || (!inList && !headed && MACHINE_LINE.test(line))) {
      if (state === "introduced") state = "own";
      const remark = index === lines.length - 1 && state === "own" ? remarkAfterLog(line) : "";
      passages.own += remark;
      if (line !== "```") passages.pasted += `${line}\n`;
    } else if (state !== "own") {
      state = "reported";
      passages.reported += `${line}\n`;
    } else {
      const log = line.search(INLINE_LOG);
      const own = log < 0 ? line : line.slice(0, log + 1);
      const colon = own.search(/: |：|:$/);
      const introduced = colon > 0 && introduces(own.slice(Math.max(0, colon - 80), colon));
      const rest = introduced ? own.slice(colon + 1).trim() : "";
      passages.own += `${introduced ? own.slice(0, colon + 1) : own}\n`;
      if (rest) passages.reported += `${rest}\n`;
      else if (introduced) state = "introduced";
      if (log < 0) continue;
      passages.pasted += `${line.slice(log + 1)}\n`;
      passages.own += remarkAfterLog(line.slice(log + 1));
    }
  }
  return passages;
}

/** Takes out fences, comments and tagged blocks. An unclosed fence runs to the end. */
function cutBlocks(prompt: string): { outside: string; blocks: string } {
  const outside: string[] = [];
  const blocks: string[] = [];
  const unclosed: string[] = [];
  let from = 0;
  BLOCK_START.lastIndex = 0;
  for (let count = 0; ; count++) {
    const start = BLOCK_START.exec(prompt);
    if (!start) break;
    const [opener, tag] = start;
    // Each unclosed tag costs a search to the end, so their number is bounded.
    if (
      tag &&
      (OWN_TAG.test(tag) || unclosed.length >= 3 || unclosed.includes(tag)) &&
      count < MAX_BLOCKS
    )
      continue;
    const closer = tag ? `</${tag}>` : opener === "<!--" ? "-->" : opener;
    const body = start.index + opener.length;
    const end = count < MAX_BLOCKS ? prompt.indexOf(closer, body) : -1;
    if (end < 0 && tag && count < MAX_BLOCKS) {
      unclosed.push(tag);
      continue;
    }
    outside.push(prompt.slice(from, start.index));
    blocks.push(edges(prompt.slice(body, end < 0 ? undefined : end)));
    from = end < 0 ? prompt.length : end + closer.length;
    BLOCK_START.lastIndex = from;
  }
  outside.push(prompt.slice(from));
  return { outside: outside.join(FENCE), blocks: blocks.map((block) => `${block}\n`).join("") };
}

const endsDiff = (line: string, previous: string | undefined): boolean =>
  !DIFF_LINE.test(line) || (previous === "" && line.startsWith("- "));

/** An English log line is often followed, on the same line, by a remark in another script. */
function remarkAfterLog(line: string): string {
  const start = line.search(NON_LATIN);
  const before = line.slice(0, start);
  return start > 20 && /[a-z]{3} [a-z]{2}/.test(before) && !/^\s*[>+/#]|["'`:]\s*$/.test(before)
    ? `${line.slice(start)}\n`
    : "";
}

export const isListItem = (line: string): boolean => LIST_ITEM.test(line);
