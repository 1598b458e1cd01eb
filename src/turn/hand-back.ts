import { isAbsolute, relative } from "node:path";
import { inputTextsFromEnd, isRunning, readLastWork } from "../codex/transcript/last-work.ts";
import { excerpt } from "../prompt/excerpt.ts";
import { quoteText } from "../prompt/quote.ts";
import { MAX_HAND_BACK_TOKENS } from "../router/context/compaction.ts";
import { readChildren } from "../store/children.ts";
import { latestTurns } from "../store/turns.ts";
import { advertise, objectiveIn } from "./advertise.ts";
import type { Context } from "./context.ts";

export interface HandBack {
  /** Within the limit. Undefined when there is nothing to give. */
  text: string | undefined;
  /** Of the whole, which is more than the limit where the text had to be cut. */
  tokens: number;
}

/** What a compaction takes from the model, and the next prompt may point at. */
export function composeHandBack(context: Context, sessionId: string, transcript: string): HandBack {
  const { answer, files } = readLastWork(transcript);
  const names = files.map((file) => JSON.stringify(fromProject(context.run.cwd, file))).join(", ");
  const plan = unclaimedPlan(context, sessionId, transcript);
  const compose = (words: string, list: string): string =>
    [
      words &&
        `The thread was compacted. Your last answer, which the user may refer to:${quoteText(words)}`,
      list && `Files that you edited of late: ${list}`,
      plan,
    ]
      .filter(Boolean)
      .join("\n");
  const whole = compose(answer, names);
  const tokens = estimateTokens(whole);
  if (tokens <= MAX_HAND_BACK_TOKENS) return { text: whole || undefined, tokens };
  const list = excerpt(names, MAX_HAND_BACK_TOKENS / 4, estimateTokens);
  const size = (words: string): number => estimateTokens(compose(words, list)) * CHARS_PER_TOKEN;
  return {
    text: compose(excerpt(answer, MAX_HAND_BACK_TOKENS * CHARS_PER_TOKEN, size), list),
    tokens,
  };
}

const CHARS_PER_TOKEN = 3.5;

/** High rather than low: a character outside ASCII counts as up to a token. */
function estimateTokens(text: string): number {
  const extraBytes = Buffer.byteLength(text) - text.length;
  return Math.ceil(text.length / CHARS_PER_TOKEN + extraBytes / 2.5);
}

function fromProject(project: string, file: string): string {
  const inside = isAbsolute(file) ? relative(project, file) : file;
  return inside.startsWith("..") ? file : inside;
}

// The store has the names, and only the transcript has their objectives.
function unclaimedPlan(
  { store }: Context,
  sessionId: string,
  transcript: string,
): string | undefined {
  const [latest] = latestTurns(store, sessionId, 1);
  const open = readChildren(store, sessionId).filter(
    ({ state, turnId }) => state === "planned" && turnId === latest?.turnId,
  );
  if (open.length === 0 || !isRunning(transcript, latest?.turnId)) return undefined;
  for (const text of inputTextsFromEnd(transcript)) {
    const plan = open.flatMap(({ role, policy, ...child }) => {
      const objective = objectiveIn(text, child.name);
      return role && policy && objective ? { ...child, role, policy, objective } : [];
    });
    if (plan.length > 0) return advertise(plan);
  }
  return undefined;
}
