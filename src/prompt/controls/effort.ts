import { EFFORTS, effortRank } from "../../domain/pairs.ts";
import { type Clause, hasTag } from "./clauses.ts";
import { PART, pattern } from "./grammar.ts";

export interface EffortCommand {
  effort: string;
  /** Meant for the whole thread. */
  lasting: boolean;
  /** How many terms of the clause it takes up; the rest is the task. */
  length: number;
}

const EFFORT = "the? effort? link? level effort?";
const COMMAND = pattern(
  `^ [use keep only thread turn in using effort]{0,4} ${EFFORT} [use keep only thread turn]*`,
);
const HAS_VERB = pattern("[use keep]");
const JOB_FOLLOWS = pattern("^ [link effort syllable] [^code about]* $");
/** "Review the parser with high reasoning". */
const TRAILING = pattern(
  `^ work [^about modal code never no model]* [using effort] ${EFFORT} turn? $`,
);
const TRAILS_CLOSELY = pattern("^ work [word link]? [using effort]");

/** "High" alone may be a priority, and "low effort" a ticket's size, so each needs more beside it. */
export function readEffortCommand({ shape, terms }: Clause): EffortCommand | undefined {
  const level = terms[shape.indexOf(PART.level)];
  const effort = EFFORTS.find((name) => level?.tags.includes(name));
  if (!effort || !(effort === "xhigh" || hasTag(terms, "reasoning", "redo"))) return undefined;
  const extreme = effortRank(effort) > effortRank("high");
  const plain = extreme || terms.some(({ words }) => words[0] === "reasoning");
  const command = shape.match(COMMAND)?.[0];
  if (!command) {
    const clear = plain || (effort === "high" && TRAILS_CLOSELY.test(shape));
    return clear && TRAILING.test(shape) ? { effort, lasting: false, length: 0 } : undefined;
  }
  const { length } = command;
  const task = shape.slice(length);
  if (!HAS_VERB.test(command) && (task || !plain)) return undefined;
  // "Use high effort for the summaries" is about the user's own program.
  const job = JOB_FOLLOWS.test(task) && hasTag(terms.slice(length), "work", "job", "mend");
  if (task && !job && !command.endsWith(PART.turn)) return undefined;
  const lasting = command.includes(PART.thread) || (command.includes(PART.keep) && !task);
  return { effort, lasting, length };
}
