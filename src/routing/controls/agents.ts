import type { Controls } from "../assessment.ts";
import { type Clause, countOf } from "./clauses.ts";

export interface AgentCommand {
  agents: NonNullable<Controls["agents"]>;
  /** How many terms at the clause's start it takes up. */
  length: number;
}

/** A bare "agent" needs a count: without one it is a user agent, a proxy or the user's product. */
const AGENTS = "(?:L?[#V]+[aAsS]|[AsS]L?#?|aL?#)";
const ENDS = "(?=[CHTjPei/]|$)";
const REFUSAL = new RegExp(
  `^[HTO]*(?:Y|[nN]+[UPQu]?[nN]?[#V]?t?[AsS]|[UP][nN]+[#V]?[AsS]|[UP]?V?[AsS][nN])[UN]?${ENDS}`,
);
const TRAILING_REFUSAL = /^[^!~]*n[Uu]?V?[sS]H?$|^[^!~Nn]*D[^!~c]*n[Uu]?V?AH?$/;
const REQUEST = new RegExp(
  `^[HTO]*(?:L?[UPK]O?${AGENTS}[UP]?${ENDS}|${AGENTS}O?[UP]${ENDS}|L#[aAsS]$|Q(?:L?[#V]+[AsS]|S)(?=[CDw]))`,
);
/** "Do it in subagents", "review this with three agents". */
const TRAILING_REQUEST = /^(?:D[^!~Nn]*(?:uL?#A|[ui]L?[#V]?[sS])|w+uL?#S)(?:[CH][^c]*)?$/;

export function readAgentCommand({ shape, terms }: Clause): AgentCommand | undefined {
  const refusal = shape.match(REFUSAL)?.[0];
  if (refusal || TRAILING_REFUSAL.test(shape))
    return { agents: "none", length: refusal?.length ?? 0 };
  const request = shape.match(REQUEST)?.[0];
  if (!request && !TRAILING_REQUEST.test(shape)) return undefined;
  const at = (request ?? shape).search(/#[aAsS]|(?<=[aAsS]L?)#/);
  const term = terms[at];
  const length = request?.length ?? 0;
  if (!term) return { agents: /s/.test(request ?? shape) ? 1 : "some", length };
  const count = countOf(term);
  if (count === 0) return { agents: "none", length };
  return { agents: count > 0 && Number.isInteger(count) ? count : "contradictory", length };
}

/** A count makes a request without one exact; any other disagreement is a contradiction. */
export function mergeAgents(a: Controls["agents"], b: AgentCommand["agents"]): Controls["agents"] {
  if (a === undefined || a === b || (a === "some" && typeof b === "number")) return b;
  return b === "some" && typeof a === "number" ? a : "contradictory";
}
