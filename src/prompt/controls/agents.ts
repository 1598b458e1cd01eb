import { type Clause, countOf, isCount } from "./clauses.ts";

export interface AgentCommand {
  /** `yourself` is a refusal that gives way to a request: "have two agents look, then fix it yourself". */
  agents?: number | "some" | "none" | "yourself" | "contradictory" | undefined;
  limit?: number | undefined;
  /** The first word of the job that these agents are given, such as "for" or "to". */
  opener?: string | undefined;
  /** How many terms at the clause's start it takes up. */
  length: number;
}

/** "Two", "at most two", "two or three", "2-3". Before a count, the effort "max" is a limit. */
const COUNT = "[LE<>=]{0,2}#(?:[/C]?L?#)?L?O?";
/** A bare "agent" needs a count: without one it is a user agent, a proxy or the user's product. */
const COUNTED = `(?:${COUNT}V?(?:[MR]?[aA]|[wDMR]{0,2}[sS])(?:[LE]$)?|M?[aAsS]O?${COUNT})`;
const AGENTS = `(?:${COUNTED}|V[MR]?[aA]|V?[MR]?[sS]|A)`;
const ENDS = "(?=[CHTjPeiup/]|$)";
const REFUSED = "[#V]?t?M?[AsSG]";
const REFUSAL = new RegExp(
  [
    `^[HTO]*(?:Y|[nN]+[UPQu]?[nN]?${REFUSED}|[UP][nN]+${REFUSED}|[UP]?V?[AsSG][nN])[UN]?${ENDS}(?![L<>#])`,
    // These are about the user's own program unless they are the whole clause.
    `^[HT]*(?:[nN]+[UPQu]?[nN]?V?[AsSGg]B?|[UP][nN]+V?g|[UuP]?t?[AsSGg](?:[nN]+[UB]?|F)|F[UP]?[AsSGg])U?[HT]*$`,
    "^[HT]*[nN]+[UPu]?V?g/V?[AsS]",
  ].join("|"),
);
const TRAILING_REFUSAL = /^[^!~]*n[UuP]?V?[sSG]H?$|^[^!~Nn]*D[^!~c]*n[Uu]?V?AH?$/;
/** "Don't use more than two agents", "two agents at most", "limit subagents to 2". */
const CEILING = new RegExp(
  `^[HTO]*(?:[UP]?[nN]+[UPu]?[nN]?(?=[aAsS]?>)${COUNTED}${ENDS}|[aAsS][nN]>#|(?=[^L<E]{0,3}[L<E])L?(?:t?[AS]C#|${COUNTED})(?:[UP]?N)?(?=[HT]|$)|[aAsS]?#>[aAsS]?N|[aAsS]?[L>]#[aAsS]?N)`,
);
/** Some languages say "for each package" first. */
const REQUEST = new RegExp(
  `^[HTO]*(?:p[jw]{1,6}|[jw]{1,8}p)?(?:L?[UPK]O?${AGENTS}[UP]?${ENDS}|${AGENTS}p?O?[UP]${ENDS}|=#[aAsS]$|#[sS](?=p)|Q(?:${COUNT}V?M?[AsS]|V[AsS]|S)(?=[CDwp]))`,
);
/** "Do it in subagents", "review this with three agents". */
const TRAILING_REQUEST = new RegExp(
  `^(?:D[^!~Nn]*(?=u${COUNT}M?A|[ui](?:${COUNT}|V)?M?[sS])|w+(?=u${COUNT}M?S))([ui][^aAsS]+[AsS]|[ui][sS])(?:[CH][^c]*|p.*)?$`,
);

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
  if (/^[HTO]*y(?:[CHT]|$)/.test(shape)) return { agents: "yourself", length: 0 };
  const request = shape.match(REQUEST)?.[0];
  if (request) {
    const { length } = request;
    const opener = /[HT]/.test(shape[length] ?? "") ? undefined : terms[length]?.words[0];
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
  const parallel = next?.words[0] === opener || /^#(?:[sS][CDwje]|[aA]C)/.test(shape);
  return parallel ? { agents: countOf(count), opener, length: 0 } : undefined;
}

/** `phrase` is the part of the shape, from `start`, that names the agents. */
function readCount(
  { shape, terms }: Clause,
  start: number,
  phrase: string,
  ceiling = false,
): Pick<AgentCommand, "agents" | "limit"> {
  const each = phrase.includes("p") || shape[start + phrase.length] === "p";
  const counts = terms
    .slice(start, start + phrase.length)
    .filter((_, index) => phrase[index] === "#")
    .map(countOf);
  if (counts.length === 0) return { agents: phrase.includes("s") && !each ? 1 : "some" };
  if (!counts.every((count) => count >= 0 && Number.isInteger(count)))
    return { agents: "contradictory" };
  const count = Math.max(...counts) - +phrase.includes("<");
  if (count <= 0) return { agents: "none" };
  if (!ceiling && (each || phrase.includes(">"))) return { agents: "some" };
  const bounded = ceiling || counts.length > 1 || /[LE<]/.test(phrase);
  return bounded ? { agents: "some", limit: count } : { agents: count };
}
