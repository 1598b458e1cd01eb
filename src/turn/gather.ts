import { type Meter, shortageAfterReset, shortageOf } from "../domain/quota.ts";
import type { Skill } from "../domain/skill.ts";
import { skillMentions } from "../prompt/skills.ts";
import { switchTokensOn } from "../router/context/switch.ts";
import { type Facts, RECENT_TURNS, type ThreadFacts } from "../router/facts.ts";
import { readChoices } from "../store/choices.ts";
import { readPauses } from "../store/pauses.ts";
import { latestTurns } from "../store/turns.ts";
import type { Context, RoutingContext } from "./context.ts";

export interface KnownThread extends ThreadFacts {
  sessionId: string;
}

/** Adds what the store knows to what the door knows. It writes nothing. */
export function gatherFacts(
  context: RoutingContext,
  thread: KnownThread,
  meter: Meter | undefined,
): Facts {
  const { config, catalog, store, run, now, projectPair } = context;
  const { sessionId } = thread;
  const pauses = readPauses(store, run.provider ?? "", now);
  // Reading a row is a large part of a hook's time.
  const turns = thread.history || pauses.length > 0 ? RECENT_TURNS : 1;
  return Object.assign({}, thread, {
    config,
    catalog,
    projectPair,
    choices: readChoices(store, sessionId),
    recent: latestTurns(store, sessionId, turns),
    shortage: config.quota.pacing ? shortageOf(meter) : undefined,
    shortageAfterReset: config.quota.pacing ? shortageAfterReset(meter) : undefined,
    pauses,
    mayClassify: thread.mayClassify && config.routing.smartClassifier.enabled,
    nonce: newNonce(),
    now,
    switchTokens: switchTokensOn(run.provider),
  });
}

/** The skills that the prompt mentions. Most prompts mention none, and then no file is read. */
export async function gatherSkills({ run }: Context, prompt: string): Promise<Skill[]> {
  const mentions = skillMentions(prompt);
  if (mentions.length === 0) return [];
  const { readMentionedSkills } = await import("../codex/skill-text.ts");
  return readMentionedSkills(mentions, run.cwd);
}

// Random, not the classifier's id: a name is stored, and the id could echo the prompt.
const newNonce = (): string =>
  Math.floor((1 + Math.random()) * 36 ** 5)
    .toString(36)
    .slice(1);
