import type { Controls } from "../assessment.ts";
import { wordsOf } from "../text/cues.ts";
import { isMark } from "../text/words.ts";
import { readAgentCommand, readFurtherAgents } from "./agents.ts";
import { type Clause, readClauses } from "./clauses.ts";
import { type Mention, settleAgents } from "./headcount.ts";
import { type Choice, mostCapable, readModelCommand } from "./models.ts";

/** The controls among the user's own words, and the words that are left: the task. */
export function readControls(words: string[]): { controls: Controls; task: string[] } {
  const clauses = readClauses(words);
  const controls: Controls = { thinkHarder: false };
  const task: string[] = [];
  const choices: Choice[] = [];
  const mentions: Mention[] = [];
  const stays = clauses.some(({ shape, hypothetical }) => /^W[TH]?$/.test(shape) && !hypothetical);
  for (const [index, clause] of clauses.entries()) {
    const { shape } = clause;
    const agents = readMention(clause, clauses[index - 1], mentions.at(-1));
    if (agents) mentions.push(agents);
    let taken = agents?.length ?? 0;
    if (!clause.hypothetical && /[MRXxZWT]/.test(shape)) {
      const model = /[MR]/.test(shape) && !clause.dictated ? readModelCommand(clause) : undefined;
      const pin = mostCapable(model?.choices.filter((choice) => "model" in choice) ?? []);
      if (pin && (model?.lasting || stays || isScoped(clauses, index))) controls.pin = pin;
      else choices.push(...(model?.choices ?? []));
      if (/^[TH]?X[TH]?$|^x[MT]?$/.test(shape)) controls.pin = "clear";
      const thought = shape.match(/^[HT]?Z|^[^Nn!]*(?:Z$|Z(?=[Cj])|jZ)/)?.[0];
      if (thought && !/[Ntk#]Z/.test(thought)) controls.thinkHarder = true;
      const whole = /^[TH]?[XWZ][TH]?$|^x[MT]?$|^T$/.test(shape) ? shape.length : 0;
      taken = Math.max(model?.length ?? 0, taken, whole, +shape.startsWith("Z"));
    }
    task.push(...wordsAfter(clause, taken));
  }
  const choice = mostCapable(choices);
  if (mentions.length > 0) Object.assign(controls, settleAgents(mentions));
  return { controls: choice ? { ...controls, choice } : controls, task };
}

function readMention(clause: Clause, before?: Clause, last?: Mention): Mention | undefined {
  const { shape, sentence } = clause;
  if (clause.hypothetical) return undefined;
  const command =
    (/[aAsSgGYy]/.test(shape) ? readAgentCommand(clause) : undefined) ??
    (last?.sentence === sentence ? readFurtherAgents(clause, last) : undefined);
  // A refusal costs nothing, so it holds even where it may be dictated.
  if (!command || (clause.dictated && command.agents !== "none" && command.agents))
    return undefined;
  const mention = { ...command, sentence, joined: !isMark(before?.words.at(-1) ?? ".") };
  // "For each package, use a subagent."
  const each = before?.sentence === sentence && before.shape.startsWith("p");
  return each && typeof command.agents === "number" ? { ...mention, agents: "some" } : mention;
}

/** "From now on, use Sol." */
const isScoped = (clauses: Clause[], index: number): boolean =>
  [clauses[index - 1], clauses[index + 1]].some(
    (near) => near?.shape === "T" && near.sentence === clauses[index]?.sentence,
  );

function wordsAfter({ shape, terms, words }: Clause, taken: number): string[] {
  if (taken === 0) return words;
  const rest = terms.slice(shape[taken] === "C" ? taken + 1 : taken);
  return rest.length > 0 ? [...wordsOf(rest), ","] : [];
}
