import {
  EFFORTS,
  effortRank,
  FAMILIES,
  type Family,
  familyOf,
  type ModelChoice,
} from "../../domain/pairs.ts";
import { ROUTES, type Route } from "../../domain/routes.ts";
import type { Term } from "../text/phrases.ts";
import { type Clause, hasTag, isTagged } from "./clauses.ts";
import { PART, pattern } from "./grammar.ts";

export type Choice = { route: Route } | ModelChoice;

export interface ModelCommand {
  choices: Choice[];
  /** Meant for the whole thread. */
  lasting: boolean;
  /** How many terms of the clause it takes up; the rest is the task. */
  length: number;
}

/** "The Sol model", "GPT-6.2 Sol", "Sol with high effort". */
const MODEL = "kind? model model? kind? ([effort link using in]? effort? level effort?)?";
const TARGET = `(the? ${MODEL} | the route kind | the? kind route | route kind?)`;
/** The verb may stand on either side, as it does in Japanese, Korean and German. */
const COMMAND = pattern(
  `^ [use keep only thread turn in]* ${TARGET} (or ${TARGET})* [use keep only thread turn]*`,
);
const HAS_VERB = pattern("[use keep] | thread .* only | only .* thread");
/** "Fix this using Sol", "review it with Sol/high". */
const TRAILING = pattern(`^ work [^about modal code never no model using]* using ${MODEL} turn? $`);
const TRAILS_CLOSELY = pattern("^ work word? using");
/** A task, and not a setting of the user's program. In Chinese, Japanese and Korean no word joins it. */
const TASK_FOLLOWS = pattern(`^ ([link effort] [^code agent agents subagent subagents]*
  | link word? work .* | link .* work | [syllable spawn] [^about]* | ) $`);
const OPENS_WITH_WORD = pattern("^ [word work]");
const LEADS_INTO_WORK = pattern("^ link work");
const KEEPS_BARE_ROUTE = pattern("keep .* route (?! kind)");
const INSISTS = pattern("[keep only]");
const JOINS = pattern("[link effort]");
const CONTINUES_NOUN = pattern("[word code]");
const QUALIFIES_MODEL = pattern("[kind level]");
const FAMILY_ROUTES: Record<Family, Route> = {
  luna: "economy",
  terra: "standard",
  sol: "deep",
  astra: "deep",
};

/** A clause is a command only when it holds nothing else, but for the task that it leads into. */
export function readModelCommand(clause: Clause): ModelCommand | undefined {
  const { shape } = clause;
  const command = shape.match(COMMAND)?.[0];
  if (!command) return readTrailing(clause);
  // In "for this security audit", "for this" opens the task.
  const rest = shape.slice(command.length);
  const task = command.endsWith(PART.turn) && OPENS_WITH_WORD.test(rest) ? PART.link + rest : rest;
  const choices = readChoices(clause, command.length);
  if (!HAS_VERB.test(command) || !TASK_FOLLOWS.test(task)) return undefined;
  // "Use gpt-4o for the summaries" is about the user's own program.
  if (task && !choices.every(isDistinctive)) return undefined;
  if (task && !leadsIntoJob(clause, command, choices)) return undefined;
  // "Stick to standard" answers a question.
  if (KEEPS_BARE_ROUTE.test(command)) return undefined;
  // "Pin Sol to the top of the list."
  if (
    task &&
    command.includes(PART.keep) &&
    !LEADS_INTO_WORK.test(task) &&
    !command.includes(PART.thread)
  )
    return undefined;
  const lasting =
    command.includes(PART.thread) ||
    (INSISTS.test(command) && !command.includes(PART.turn) && !task);
  return { choices, lasting, length: command.length };
}

export function mostCapable<Item extends Choice>(choices: Item[]): Item | undefined {
  return choices.toSorted((a, b) => capability(b) - capability(a))[0];
}

const isJob = (term: Term<string> | undefined): boolean => isTagged(term, "work", "job", "mend");

const isCostly = (choice: Choice): boolean =>
  "model" in choice && (familyOf(choice.model) === "astra" || choice.effort === "ultra");

/**
 * Astra is also a database, Sol a coin and Terra a chain, so "use X for Y" needs Y to be a job.
 * An unknown verb gets the benefit of the doubt, unless a wrong choice would be costly.
 */
function leadsIntoJob({ shape, terms }: Clause, command: string, choices: Choice[]): boolean {
  const link = JOINS.test(shape[command.length] ?? "") ? terms[command.length] : undefined;
  if (isTagged(link, "because")) return true;
  const start = command.length + (link ? 1 : 0);
  const task = terms.slice(start);
  const costly = choices.some(isCostly);
  const product = hasTag(task, "product");
  if (!link && !command.endsWith(PART.turn))
    return task.some(isJob) ? !(costly && product) : !costly && !product;
  // After the English "for", a bare "build" or "scan" starts a noun: "for scan results".
  const nounFirst = !link || (link.words[0] === "for" && !task[0]?.words[0]?.endsWith("ing"));
  if (!nounFirst && task.slice(0, isTagged(link, "for") ? 1 : 2).some(isJob)) return true;
  const endsPhrase = (index: number) =>
    !CONTINUES_NOUN.test(shape[start + index] ?? "") || isTagged(task[index], "of");
  if (task.slice(0, 4).some((term, index) => isJob(term) && endsPhrase(index + 1))) return true;
  const surelyModel =
    QUALIFIES_MODEL.test(command) ||
    choices.some(
      (choice) => "model" in choice && (choice.effort || choice.model.startsWith("gpt")),
    );
  return !costly && (surelyModel || !product);
}

function readTrailing(clause: Clause): ModelCommand | undefined {
  if (!TRAILING.test(clause.shape)) return undefined;
  const choices = readChoices(clause, clause.shape.length).filter((choice) => "model" in choice);
  const at = clause.shape.indexOf(PART.using);
  // "Build the vector store using Astra."
  if (hasTag(clause.terms, "product") && !isJob(clause.terms[at - 1])) return undefined;
  const verb = clause.terms[at]?.words[0];
  // "Fix the bug with Luna" may be a bug in Luna's handling.
  const clear =
    verb !== "with" || TRAILS_CLOSELY.test(clause.shape) || choices[0]?.effort !== undefined;
  return clear && choices.every(isDistinctive) ? { choices, lasting: false, length: 0 } : undefined;
}

function readChoices({ shape, terms }: Clause, length: number): Choice[] {
  const choices: Choice[] = [];
  for (const [index, { tags, words }] of terms.slice(0, length).entries()) {
    const last = choices.at(-1);
    const route = ROUTES.find((name) => tags.includes(name));
    if (route) choices.push({ route });
    if (shape[index] === PART.level && last && "model" in last)
      last.effort = EFFORTS.find((name) => tags.includes(name));
    if (shape[index] !== PART.model) continue;
    const [model = "", effort] = (words[0] ?? "").split("/");
    // "GPT-6.2 Sol" is one slug.
    if (shape[index - 1] === PART.model && last && "model" in last)
      Object.assign(last, { model: `${last.model}-${model}`, effort });
    else if (effort && familyOf(effort)) choices.push({ model }, { model: effort });
    else choices.push(effort ? { model, effort } : { model });
  }
  return choices;
}

const isDistinctive = (choice: Choice): boolean =>
  "route" in choice ||
  familyOf(choice.model) !== undefined ||
  (choice.model.startsWith("gpt") && choice.effort !== undefined);

/** By route, then family, then effort. An unknown model comes first, so that it is refused aloud. */
function capability(choice: Choice): number {
  if ("route" in choice) {
    const family = FAMILIES.find((name) => FAMILY_ROUTES[name] === choice.route) as Family;
    return capability({ model: family });
  }
  const family = familyOf(choice.model);
  const usual = family === "sol" || family === "astra" ? "xhigh" : "medium";
  const rank = family ? FAMILIES.indexOf(family) : FAMILIES.length;
  return rank * 10 + effortRank(choice.effort ?? usual);
}
