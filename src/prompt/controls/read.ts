import { effortRank } from "../../domain/pairs.ts";
import type { Controls } from "../assessment.ts";
import { wordsOf } from "../text/cues.ts";
import { isMark } from "../text/words.ts";
import { readAgentCommand, readFurtherAgents } from "./agents.ts";
import { type Clause, readClauses } from "./clauses.ts";
import { readEffortCommand } from "./effort.ts";
import { PART, pattern } from "./grammar.ts";
import { type Mention, settleAgents } from "./headcount.ts";
import { type Choice, mostCapable, readModelCommand } from "./models.ts";

const ABOUT_AGENTS = pattern("[agent agents subagent subagents workers external solo yourself]");
const ABOUT_ROUTING = pattern("[model route level clear unpin think stay thread]");
const NAMES_TARGET = pattern("[model route]");
/** "Do not switch models." */
const STAYS = pattern("^ stay [thread turn]? $");
const UNPIN = "^ unpin [model thread]? $";
const CLEARS = pattern(`^ [thread turn]? clear [thread turn]? $ | ${UNPIN}`);
const THINKS = pattern(
  "^ [turn thread]? think | ^ [^never no about]* (think $ | think (?= [link syllable]) | syllable think)",
);
/** "No need to think harder", "the think harder button". */
const ONLY_NAMES_THINKING = pattern("[never the kind count] think");
const NOTHING_ELSE = pattern(
  `^ [thread turn]? [clear stay think] [thread turn]? $ | ${UNPIN} | ^ thread $`,
);

/** The controls among the user's own words, and the words that are left: the task. */
export function readControls(words: string[]): { controls: Controls; task: string[] } {
  const clauses = readClauses(words);
  const controls: Controls = { thinkHarder: false };
  const task: string[] = [];
  const choices: Choice[] = [];
  const efforts: string[] = [];
  const mentions: Mention[] = [];
  const stays = clauses.some(({ shape, hypothetical }) => STAYS.test(shape) && !hypothetical);
  for (const [index, clause] of clauses.entries()) {
    const { shape } = clause;
    const agents = readMention(clause, clauses[index - 1], mentions.at(-1));
    if (agents) mentions.push(agents);
    let taken = agents?.length ?? 0;
    if (!clause.hypothetical && ABOUT_ROUTING.test(shape)) {
      const model =
        NAMES_TARGET.test(shape) && !clause.dictated ? readModelCommand(clause) : undefined;
      const pin = mostCapable(model?.choices.filter((choice) => "model" in choice) ?? []);
      if (pin && (model?.lasting || stays || isScoped(clauses, index))) controls.pin = pin;
      else choices.push(...(model?.choices ?? []));
      const alone = !NAMES_TARGET.test(shape) && !clause.dictated;
      const effort = alone ? readEffortCommand(clause) : undefined;
      if (effort && (effort.lasting || isScoped(clauses, index)))
        controls.pin = { model: "sol", effort: effort.effort };
      else if (effort) efforts.push(effort.effort);
      if (CLEARS.test(shape)) controls.pin = "clear";
      const thought = shape.match(THINKS)?.[0];
      if (thought && !ONLY_NAMES_THINKING.test(thought)) controls.thinkHarder = true;
      const whole = NOTHING_ELSE.test(shape) ? shape.length : 0;
      taken = Math.max((model ?? effort)?.length ?? 0, taken, whole, +shape.startsWith(PART.think));
    }
    task.push(...wordsAfter(clause, taken));
  }
  const named = mostCapable(choices);
  const [effort] = efforts.sort((a, b) => effortRank(b) - effortRank(a));
  const choice =
    effort && !(named && "model" in named && named.effort) ? { ...named, effort } : named;
  if (mentions.length > 0) Object.assign(controls, settleAgents(mentions));
  return { controls: choice ? { ...controls, choice } : controls, task };
}

function readMention(clause: Clause, before?: Clause, last?: Mention): Mention | undefined {
  const { shape, sentence } = clause;
  if (clause.hypothetical) return undefined;
  const command =
    (ABOUT_AGENTS.test(shape) ? readAgentCommand(clause) : undefined) ??
    (last?.sentence === sentence ? readFurtherAgents(clause, last) : undefined);
  // A refusal costs nothing, so it holds even where it may be dictated.
  if (!command || (clause.dictated && command.agents !== "none" && command.agents))
    return undefined;
  const mention = { ...command, sentence, joined: !isMark(before?.words.at(-1) ?? ".") };
  // "For each package, use a subagent."
  const each = before?.sentence === sentence && before.shape.startsWith(PART.each);
  return each && typeof command.agents === "number" ? { ...mention, agents: "some" } : mention;
}

/** "From now on, use Sol." */
const isScoped = (clauses: Clause[], index: number): boolean =>
  [clauses[index - 1], clauses[index + 1]].some(
    (near) => near?.shape === PART.thread && near.sentence === clauses[index]?.sentence,
  );

function wordsAfter({ shape, terms, words }: Clause, taken: number): string[] {
  if (taken === 0) return words;
  const rest = terms.slice(shape[taken] === PART.link ? taken + 1 : taken);
  return rest.length > 0 ? [...wordsOf(rest), ","] : [];
}
