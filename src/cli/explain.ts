import type { Command } from "commander";
import { explainAdvisor } from "../advisor/explain.ts";
import { formatPair } from "../domain/pairs.ts";
import { explainTurns } from "../router/explain.ts";
import { readChoices } from "../store/choices.ts";
import { existingStore, type Store } from "../store/store.ts";
import { latestTurns } from "../store/turns.ts";
import { examples } from "./help.ts";
import { resolveSession, type SessionOption, sessionOption } from "./session.ts";

const NO_DECISION = "TokenX has routed no prompt in it.";
/** Enough for the turns that are shown, with their steps. */
const MAX_DECISIONS = 40;

export function addExplain(program: Command): void {
  program
    .command("explain")
    .description("say why a thread's last prompts got their model and effort")
    .addOption(sessionOption())
    .addHelpText("after", examples("tokenx explain"))
    .action((options: SessionOption) => {
      const sessionId = resolveSession(options);
      const store = existingStore();
      const lines = store ? explainThread(store, sessionId) : [NO_DECISION];
      console.log([`Thread ${sessionId}`, ...lines].join("\n"));
    });
}

function explainThread(store: Store, sessionId: string): string[] {
  const recent = latestTurns(store, sessionId, MAX_DECISIONS);
  const [turn] = recent;
  const { pin, hold } = readChoices(store, sessionId);
  const advisedOnly = turn && !turn.applied;
  return [
    ...(turn ? explainTurns(recent) : [NO_DECISION]),
    ...(advisedOnly
      ? ["TokenX could only advise this model and effort; `tokenx codex` applies them."]
      : []),
    ...(pin
      ? [`Pinned to ${formatPair(pin)}. \`tokenx clear\` ends that.`]
      : hold
        ? [`Staying on ${formatPair(hold)}, which you picked. \`tokenx clear\` ends that.`]
        : []),
    ...explainAdvisor(store, sessionId),
  ];
}
