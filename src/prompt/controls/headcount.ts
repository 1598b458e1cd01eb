import type { Controls } from "../assessment.ts";
import type { AgentCommand } from "./agents.ts";

export interface Mention extends AgentCommand {
  sentence: number;
  /** "And" joins it to what came before. */
  joined: boolean;
}

type Counted = Mention & { agents: number };

/** What all of a prompt's words about agents come to. */
export function settleAgents(mentions: Mention[]): Pick<Controls, "agents" | "agentLimit"> {
  const agents = settleRequest(mentions);
  const limits = mentions.flatMap(({ limit }) => limit ?? []);
  return {
    ...(agents && { agents }),
    ...(limits.length > 0 && { agentLimit: Math.min(...limits) }),
  };
}

function settleRequest(mentions: Mention[]): Controls["agents"] {
  const said = new Set(mentions.map(({ agents }) => agents));
  const counted = mentions.filter(
    (mention): mention is Counted => typeof mention.agents === "number",
  );
  const asked = counted.length > 0 || said.has("some");
  if (said.has("contradictory") || (asked && said.has("none"))) return "contradictory";
  if (!asked) return said.has("none") || said.has("yourself") ? "none" : undefined;
  const [first, ...rest] = counted;
  if (!first) return "some";
  const total = addUp(first, rest);
  // "One subagent for the docs and one per package" has no known total.
  return total === 1 && first.opener && said.has("some") ? "some" : total;
}

/** Agents with jobs of their own add up, unless they only spell out a total that was stated. */
function addUp(first: Counted, rest: Counted[]): number | "contradictory" {
  const all = [first, ...rest];
  const [second] = rest;
  const spelledOut = second && !second.joined && second.agents < first.agents;
  const total = all.find(({ opener }) => !opener) ?? (spelledOut ? first : undefined);
  if (total) {
    const fits = ({ agents, opener }: Counted) =>
      opener ? agents <= total.agents : agents === total.agents;
    return all.every(fits) ? total.agents : "contradictory";
  }
  if (rest.every(({ agents, sentence }) => agents === 1 || sentence === first.sentence))
    return all.reduce((sum, { agents }) => sum + agents, 0);
  return rest.every(({ agents }) => agents === first.agents) ? first.agents : "contradictory";
}
