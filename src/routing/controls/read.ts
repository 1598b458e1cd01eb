import type { Controls } from "../assessment.ts";
import { wordsOf } from "../text/cues.ts";
import { mergeAgents, readAgentCommand } from "./agents.ts";
import { type Clause, readClauses } from "./clauses.ts";
import { type Choice, mostCapable, readModelCommand } from "./models.ts";

/** The controls among the user's own words, and the words that are left: the task. */
export function readControls(words: string[]): { controls: Controls; task: string[] } {
  const clauses = readClauses(words);
  const controls: Controls = { thinkHarder: false };
  const task: string[] = [];
  const choices: Choice[] = [];
  const stays = clauses.some(({ shape, hypothetical }) => /^W[TH]?$/.test(shape) && !hypothetical);
  for (const [index, clause] of clauses.entries()) {
    const { shape } = clause;
    let taken = 0;
    if (!clause.hypothetical && /[MRaAsSYXxZWT]/.test(shape)) {
      const model = shape.search(/[MR]/) >= 0 ? readModelCommand(clause) : undefined;
      const agents = shape.search(/[aAsSY]/) >= 0 ? readAgentCommand(clause) : undefined;
      const pin = mostCapable(model?.choices.filter((choice) => "model" in choice) ?? []);
      if (pin && (model?.lasting || stays || isScoped(clauses, index))) controls.pin = pin;
      else choices.push(...(model?.choices ?? []));
      if (agents) controls.agents = mergeAgents(controls.agents, agents.agents);
      if (/^[TH]?X[TH]?$|^x[MT]?$/.test(shape)) controls.pin = "clear";
      const thought = shape.match(/^[HT]?Z|^[^Nn!]*(?:Z$|Z(?=[Cj])|jZ)/)?.[0];
      if (thought && !/[Ntk#]Z/.test(thought)) controls.thinkHarder = true;
      const whole = /^[TH]?[XWZ][TH]?$|^x[MT]?$|^T$/.test(shape) ? shape.length : 0;
      taken = Math.max(model?.length ?? 0, agents?.length ?? 0, whole, +shape.startsWith("Z"));
    }
    task.push(...wordsAfter(clause, taken));
  }
  const choice = mostCapable(choices);
  return { controls: choice ? { ...controls, choice } : controls, task };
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
