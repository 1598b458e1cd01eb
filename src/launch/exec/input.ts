import { isUtf8 } from "node:buffer";
import type { Writable } from "node:stream";
import { isatty } from "node:tty";
import { type CommandLine, findFlag, type Word } from "../../codex/command-line.ts";
import { TokenXError } from "../../domain/errors.ts";
import { MAX_EVENT_BYTES } from "../../domain/limits.ts";
import { decodeText } from "../../system/files.ts";
import { tell } from "../foreground.ts";
import { overLimit, REVIEW_PROMPT } from "../route-turn.ts";

/** Where one `codex exec` run takes its prompt from. */
export interface ExecInput {
  kind: "new" | "resume" | "fork" | "review";
  /** The id or name of the thread to resume or fork. */
  threadName: string | undefined;
  argument: Word | undefined;
  /** What was read of stdin. Undefined when Codex would not read it. */
  stdin: Buffer | undefined;
}

/** Undefined when the run has no prompt, and so no turn. */
export async function readExecInput(line: CommandLine): Promise<ExecInput | undefined> {
  const kind = (line.command[1]?.value ?? "new") as ExecInput["kind"];
  const operands = [...line.operands];
  const reopens = kind === "resume" || kind === "fork";
  const named = reopens && (!findFlag(line, "last") || operands.length > 1);
  const threadName = named ? operands.shift()?.value : undefined;
  const [word] = operands;
  const argument = word?.value === "-" ? undefined : word;
  const piped = !isatty(0);
  const readsStdin =
    word?.value === "-" || (piped && (kind === "new" || (kind === "resume" && !word)));
  if (!argument && !readsStdin && kind !== "review") return undefined;
  // Codex says the same, since an open pipe that stays silent would otherwise look like a hang.
  const slow = setTimeout(tell, 1000, "TokenX: reading input from stdin...");
  const stdin = readsStdin ? await readUpTo(MAX_EVENT_BYTES) : undefined;
  clearTimeout(slow);
  return { kind, threadName, argument, stdin };
}

/** The text to decide on. Input that is piped beside a prompt is pasted text, so it is fenced. */
export function promptToDecide({ argument, stdin }: ExecInput): string {
  if (!stdin) return argument?.value ?? REVIEW_PROMPT;
  if (stdin.length > MAX_EVENT_BYTES) throw overLimit();
  if (!isUtf8(stdin) || stdin.includes(0)) {
    throw new TokenXError("invalid_input", "Its input is not UTF-8 text.");
  }
  const text = decodeText(stdin);
  if (!argument) return text;
  if (!text.trim()) return argument.value;
  return `${argument.value}\n\n\`\`\`\n${text.replaceAll("```", "'''")}\n\`\`\``;
}

/** The prompt as Codex puts it together, and as its prompt hook gets it. */
export function promptSent({ argument, stdin }: ExecInput): string {
  const piped = stdin ? decodeText(stdin) : "";
  if (!argument) return piped;
  if (!piped.trim()) return argument.value;
  return `${argument.value}\n\n<stdin>\n${piped.replace(/\n?$/, "\n")}</stdin>`;
}

/** Gives Codex what was read of stdin, then whatever was left unread. */
export function feedStdin(child: Writable, read: Buffer): void {
  child.on("error", () => {}).write(read);
  if (read.length > MAX_EVENT_BYTES && !process.stdin.readableEnded) process.stdin.pipe(child);
  else child.end();
}

async function readUpTo(maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin.iterator({ destroyOnReturn: false })) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return Buffer.concat(chunks);
}
