import { type Clause, countOf, isCount } from "./clauses.ts";
import { PART, pattern } from "./grammar.ts";

export interface AgentCommand {
  /** `yourself` is a refusal that gives way to a request: "have two agents look, then fix it yourself". */
  agents?: number | "some" | "none" | "yourself" | "contradictory" | undefined;
  limit?: number | undefined;
  /** The first word of the job that these agents are given, such as "for" or "to". */
  opener?: string | undefined;
  /** How many terms at the clause's start it takes up. */
  length: number;
}

const ANY_AGENT = "[agent agents subagent subagents]";
const SUBAGENT = "[subagent subagents]";
/** A bare "agent" needs a count: without one it is a user agent, a proxy or the user's product. */
const SURE_AGENT = "[agents subagent subagents]";
const NATIVE_OR_EXTERNAL = "[agents subagent subagents external]";
const AGENT_OR_WORKER = "[agents subagent subagents external workers]";
const SCOPE = "[turn thread]*";
const OPENING = "^ [turn thread only]*";
const NOT = "[no never]";
const START = "[use spawn]";
const ANY_VERB = "[use spawn ask using]";
const ENDS = "(?= [link turn thread syllable spawn effort in using each or] | $)";

/** "Two", "at most two", "two or three", "2-3". Before a count, the level "max" is a limit. */
const COUNT = `[limit level below over exactly]{0,2} count ([or link]? limit? count)? limit? only?`;
const DESCRIBED = `[model route]? [agent agents] | [word work model route]{0,2} ${SUBAGENT}`;
const COUNTED = `(${COUNT} some? (${DESCRIBED}) ([limit level] $)?
  | model? ${ANY_AGENT} only? ${COUNT})`;
const AGENTS = `(${COUNTED} | some [model route]? [agent agents]
  | some? [model route]? ${SUBAGENT} | agents)`;

const REFUSED = `[count some]? the? model? ${NATIVE_OR_EXTERNAL}`;
const PLAIN_REFUSAL = `${OPENING} (solo | ${NOT}+ ${ANY_VERB}? ${NOT}? ${REFUSED}
  | ${START} ${NOT}+ ${REFUSED} | ${START}? some? ${NATIVE_OR_EXTERNAL} ${NOT})
  [use never]? ${ENDS} (?! [limit below over count])`;
/** These are about the user's own program unless they are the whole clause. */
const WHOLE_CLAUSE_REFUSAL = `^ ${SCOPE} (
  ${NOT}+ ${ANY_VERB}? ${NOT}? some? ${AGENT_OR_WORKER} allowed?
  | ${START} ${NOT}+ some? workers
  | [use using spawn]? the? ${AGENT_OR_WORKER} (${NOT}+ [use allowed]? | forbidden)
  | forbidden ${START}? ${AGENT_OR_WORKER}) use? ${SCOPE} $`;
const NO_WORKERS_OR_AGENTS = `^ ${SCOPE} ${NOT}+ [use spawn using]? some? workers or some? ${SURE_AGENT}`;
const REFUSAL = pattern(`${PLAIN_REFUSAL} | ${WHOLE_CLAUSE_REFUSAL} | ${NO_WORKERS_OR_AGENTS}`);
/** "Fix the build without subagents". */
const TRAILING_REFUSAL = pattern(`
  ^ [^about modal]* no [use using spawn]? some? [subagent subagents external] turn? $
  | ^ [^about modal never no]* work [^about modal code]* no [use using]? some? agents turn? $`);
const YOURSELF = pattern(`${OPENING} yourself ([link turn thread] | $)`);

const NOT_MORE_THAN = `${START}? ${NOT}+ [use spawn using]? ${NOT}? (?= ${ANY_AGENT}? over) ${COUNTED} ${ENDS}`;
const AT_MOST = `(?= [^limit below level]{0,3} [limit below level])
  limit? (the? [agents subagents] link count | ${COUNTED}) (${START}? never)? (?= [turn thread] | $)`;
/** "Don't use more than two agents", "two agents at most", "limit subagents to 2". */
const CEILING = pattern(`${OPENING} (${NOT_MORE_THAN} | ${ANY_AGENT} ${NOT} over count | ${AT_MOST}
  | ${ANY_AGENT}? count over ${ANY_AGENT}? never | ${ANY_AGENT}? [limit over] count ${ANY_AGENT}? never)`);

/** Some languages say "for each package" first. */
const FOR_EACH = "(each [syllable word]{1,6} | [syllable word]{1,8} each)";
const VERB_FIRST = `limit? [use spawn keep] only? ${AGENTS} ${START}? ${ENDS}`;
const VERB_LAST = `${AGENTS} each? only? ${START} ${ENDS}`;
/** "Have two agents review it". */
const HAVE_AGENTS = `ask (${COUNT} some? model? ${SURE_AGENT} | some ${SURE_AGENT} | subagents)
  (?= [link work word each])`;
const REQUEST = pattern(`${OPENING} ${FOR_EACH}? (${VERB_FIRST} | ${VERB_LAST}
  | exactly count ${ANY_AGENT} $ | count ${SUBAGENT} (?= each) | ${HAVE_AGENTS})`);
const TASK_BEFORE = `work [^about modal never no]*
  (?= using ${COUNT} model? agents | [using in] (${COUNT} | some)? model? ${SUBAGENT})
  | word+ (?= using ${COUNT} model? subagents)`;
/** "Do it in subagents", "review this with three agents". The one captured group names the agents. */
const TRAILING_REQUEST = pattern(`^ (${TASK_BEFORE})
  (?<> [using in] [^agent agents subagent subagents]+ ${SURE_AGENT} | [using in] ${SUBAGENT})
  ([link turn] [^code]* | each .*)? $`);
const FURTHER_AGENT = pattern(
  `^ count (${SUBAGENT} [link work word syllable effort] | [agent agents] link)`,
);
const IS_SCOPE = pattern("[turn thread]");
const BOUND = pattern("[limit level below]");

export function readAgentCommand(clause: Clause): AgentCommand | undefined {
  const { shape, terms } = clause;
  const ceiling = shape.match(CEILING)?.[0];
  if (ceiling) {
    const { limit, agents } = readCount(clause, 0, ceiling, true);
    return limit ? { limit, length: ceiling.length } : { agents, length: ceiling.length };
  }
  const refusal = shape.match(REFUSAL)?.[0];
  if (refusal || TRAILING_REFUSAL.test(shape))
    return { agents: "none", length: refusal?.length ?? 0 };
  if (YOURSELF.test(shape)) return { agents: "yourself", length: 0 };
  const request = shape.match(REQUEST)?.[0];
  if (request) {
    const { length } = request;
    const opener = IS_SCOPE.test(shape[length] ?? "") ? undefined : terms[length]?.words[0];
    return { ...readCount(clause, 0, request), opener, length };
  }
  const trailing = shape.match(TRAILING_REQUEST)?.[1];
  if (!trailing) return undefined;
  return { ...readCount(clause, shape.lastIndexOf(trailing), trailing), length: 0 };
}

/** After "use one subagent for the API": "and one for the UI", "another subagent to test it". */
export function readFurtherAgents(
  { shape, terms }: Clause,
  { opener }: AgentCommand,
): AgentCommand | undefined {
  const [count, next] = terms;
  if (!opener || !count || !isCount(count)) return undefined;
  const parallel = next?.words[0] === opener || FURTHER_AGENT.test(shape);
  return parallel ? { agents: countOf(count), opener, length: 0 } : undefined;
}

/** `phrase` is the part of the shape, from `start`, that names the agents. */
function readCount(
  { shape, terms }: Clause,
  start: number,
  phrase: string,
  ceiling = false,
): Pick<AgentCommand, "agents" | "limit"> {
  const each = phrase.includes(PART.each) || shape[start + phrase.length] === PART.each;
  const counts = terms
    .slice(start, start + phrase.length)
    .filter((_, index) => phrase[index] === PART.count)
    .map(countOf);
  if (counts.length === 0) return { agents: phrase.includes(PART.subagent) && !each ? 1 : "some" };
  if (!counts.every((count) => count >= 0 && Number.isInteger(count)))
    return { agents: "contradictory" };
  const count = Math.max(...counts) - +phrase.includes(PART.below);
  if (count <= 0) return { agents: "none" };
  if (!ceiling && (each || phrase.includes(PART.over))) return { agents: "some" };
  const bounded = ceiling || counts.length > 1 || BOUND.test(phrase);
  return bounded ? { agents: "some", limit: count } : { agents: count };
}
