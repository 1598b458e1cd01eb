import type { ChildProcess, IOType } from "node:child_process";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { type CommandLine, findFlag } from "../../codex/command-line.ts";
import { timeInId, transcriptPaths } from "../../codex/transcript/files.ts";
import { splitLines, writeLine } from "../../system/lines.ts";

/** What one `codex exec` process has shown of its turn. */
export interface Seen {
  threadId?: string | undefined;
  /** The model has answered. */
  answered: boolean;
  /** The message with which the turn failed. */
  failure?: string | undefined;
}

/** Reads the output of a run's processes, and shows the user that of one turn. */
export interface OutputReader {
  /** For stdout and stderr. */
  stdio: IOType[];
  /** Flags that keep the output as it would be on the user's terminal. */
  flags: string[];
  /** Fills in its result as the process writes. */
  follow(codex: ChildProcess, onAnswer: () => void): Seen;
  /** Writes what was kept back in case the turn would go on. */
  flush(): void;
}

/** Undefined when `-o` names one of the streams, which Codex cannot open once it is our pipe. */
export function readOutput(line: CommandLine): OutputReader | undefined {
  if (/^\/(dev|proc)\/(?!null)/.test(findFlag(line, "output-last-message")?.value ?? "")) {
    return undefined;
  }
  return findFlag(line, "json", "experimental-json") ? readEvents() : readProgress(line);
}

/** Undefined for an ephemeral run. */
export function transcriptOf(threadId: string): string | undefined {
  for (const path of transcriptPaths({ archived: false, since: timeInId(threadId) })) {
    if (path.includes(threadId)) return path;
  }
  return undefined;
}

const EVENT = /^\{"type":"([\w.]+)"(?:,"item":\{"id":"item_(\d+)","type":"(\w+)")?/;
const HEAD_BYTES = 120;

/** `--json`: a failure is kept back, and a second process's opening events are left out. */
function readEvents(): OutputReader {
  let held: Buffer[] = [];
  let isOpen = false;
  let nextItem = 0;
  const flush = (): void => {
    for (const line of held.splice(0)) writeLine(process.stdout, line);
  };
  return {
    stdio: ["pipe", "inherit"],
    flags: [],
    flush,
    follow({ stdout }, onAnswer) {
      const seen: Seen = { answered: false };
      const firstItem = nextItem;
      let isRepeating = isOpen;
      onLines(stdout, process.stdout, (bytes) => {
        const [, type, item, itemType] = EVENT.exec(bytes.toString("latin1", 0, HEAD_BYTES)) ?? [];
        if (type === "thread.started") seen.threadId = JSON.parse(`${bytes}`).thread_id;
        if (isRepeating) {
          // Until the turn goes on, the first failure is still the one to show.
          if (type === "turn.started") [held, isRepeating] = [[], false];
          return;
        }
        isOpen ||= type === "turn.started";
        if (type === "turn.failed") seen.failure = JSON.parse(`${bytes}`).error?.message;
        const id = firstItem + Number(item);
        const line = item && firstItem ? Buffer.from(`${bytes}`.replace(/_\d+/, `_${id}`)) : bytes;
        // A failed review ends in a message of Codex's own.
        const isParting = held.length > 0 && itemType === "agent_message";
        const isFatal = type === "error" && !bytes.includes('"Reconnecting');
        held.push(line);
        if (isFatal || isParting || type === "turn.failed") return;
        if (item) nextItem = Math.max(nextItem, id + 1);
        if ((item && itemType !== "error") || type === "turn.completed") {
          seen.answered = true;
          onAnswer();
        }
        flush();
      });
      return seen;
    },
  };
}

/** The headings of the model's tool calls, and of the count that follows a finished request. */
const WORK = /^(exec|apply patch|patch:.*|mcp: \S+\/.*|web search:.*|collab:.*)$/;
const MAX_FAILURE_CHARS = 8_000;

/** Without `--json`, progress goes to stderr as it comes, and only the answer to stdout. */
function readProgress(line: CommandLine): OutputReader {
  const { stdout, stderr, env } = process;
  const isColoured = stderr.isTTY && !findFlag(line, "color") && stderr.hasColors(env);
  let isFresh = line.command.length < 2 || line.command[1]?.value === "review";
  let answer: Buffer[] = [];
  return {
    // On a terminal Codex shows the answer once, as part of the progress.
    stdio: [stdout.isTTY && stderr.isTTY ? "ignore" : "pipe", "pipe"],
    flags: isColoured ? ["--color", "always"] : [],
    flush: () => void stdout.write(Buffer.concat(answer)),
    follow(codex, onAnswer) {
      const seen: Seen = { answered: false };
      // A resumed thread's count takes in its earlier requests.
      const isNew = isFresh;
      answer = [];
      codex.stdout?.on("data", (chunk) => answer.push(chunk));
      codex.stderr?.on("data", (chunk) => stderr.write(chunk));
      onLines(codex.stderr, stderr, (bytes) => {
        const text = stripVTControlCharacters(bytes.toString("utf8", 0, MAX_FAILURE_CHARS));
        seen.threadId ??= /^session id: (\S+)$/.exec(text)?.[1];
        if (text.startsWith("ERROR: ")) seen.failure = text.slice("ERROR: ".length);
        else if (WORK.test(text) || (isNew && text === "tokens used")) {
          [seen.answered, isFresh] = [true, false];
          if (WORK.test(text)) seen.failure = undefined;
          onAnswer();
        } else if (seen.failure?.startsWith("{") && /^[\s}]/.test(text)) {
          seen.failure = (seen.failure + text).slice(0, MAX_FAILURE_CHARS);
        }
      });
      return seen;
    },
  };
}

function onLines(
  source: Readable | null,
  sink: NodeJS.WriteStream,
  onLine: (line: Buffer) => void,
): void {
  source?.on("data", splitLines(onLine));
  // A reader that has left, as `head` does, must show to Codex as it would without us.
  sink.on("error", () => source?.destroy());
}
