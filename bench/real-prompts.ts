import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { RELEASE_CATALOG } from "../src/codex/catalog.ts";
import { defaultConfig } from "../src/config/schema.ts";
import { parsePrompt } from "../src/prompt/parse.ts";
import type { Kind } from "../src/prompt/scorer/kinds.ts";
import { decide, finish } from "../src/router/decide.ts";
import { factsAfter, newThreadFacts } from "../src/router/facts.ts";
import type { Routed } from "../training/measures.ts";

export interface RealTurn {
  prompt: string;
  route: Kind;
  also_ok: Kind[];
}

export interface RealThread {
  owner: string;
  heldOut: boolean;
  turns: RealTurn[];
}

export const DATA_FOLDER =
  process.env.TOKENX_BENCH_DATA ?? join(import.meta.dirname, "../../shared/data");

/** Whoever works on the rules sets this, so that no figure on the held-out owners can steer them. */
const TUNING_ONLY = Boolean(process.env.TOKENX_BENCH_TUNING_ONLY);

/** The conversations, and each single prompt as a thread of its own. Undefined without the data. */
export function readRealThreads(): Record<"conversations" | "prompts", RealThread[]> | undefined {
  const prompts = readRows<RealTurn>("prompts.jsonl");
  const conversations = readRows<{ turns: RealTurn[] }>("conversations.jsonl");
  if (!prompts || !conversations) return undefined;
  // Every third repository by its hash is held out, and with it all that its owner wrote.
  const digest = (repo: string) => createHash("sha256").update(repo).digest("hex");
  const held = [...new Set(prompts.map(({ repo }) => repo))]
    .sort((a, b) => (digest(a) < digest(b) ? -1 : 1))
    .filter((_, index) => index % 3 === 0)
    .map(ownerOf);
  const thread = (repo: string, turns: RealTurn[]): RealThread => ({
    owner: ownerOf(repo),
    heldOut: held.includes(ownerOf(repo)),
    turns,
  });
  const isShown = ({ heldOut }: RealThread): boolean => !(heldOut && TUNING_ONLY);
  return {
    conversations: conversations.map(({ repo, turns }) => thread(repo, turns)).filter(isShown),
    prompts: prompts.map((row) => thread(row.repo, [row])).filter(isShown),
  };
}

/** Decides each turn in order, with the default config and no classifier. */
export function routeThread({ turns }: RealThread): Routed[] {
  let facts = newThreadFacts(defaultConfig(), RELEASE_CATALOG);
  return turns.map(({ prompt, route: label, also_ok }) => {
    const outcome = finish(decide(parsePrompt(prompt), facts), undefined, facts);
    facts = factsAfter(facts, outcome);
    const { route, method } = outcome.decision;
    const { needsClassifier } = outcome;
    return { label, accepted: [label, ...also_ok], route, method, needsClassifier };
  });
}

const ownerOf = (repo: string): string => repo.split("/")[0] ?? repo;

function readRows<Row>(name: string): (Row & { repo: string })[] | undefined {
  const path = join(DATA_FOLDER, name);
  if (!existsSync(path)) return undefined;
  const lines = readFileSync(path, "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}
