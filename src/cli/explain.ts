import type { Command } from "commander";
import { explainAdvisor } from "../advisor/explain.ts";
import { formatPair } from "../domain/pairs.ts";
import { explainDecision } from "../router/explain.ts";
import { readChoices } from "../store/choices.ts";
import { existingStore, type Store } from "../store/store.ts";
import { latestTurns } from "../store/turns.ts";
import { examples } from "./help.ts";
import { resolveSession, type SessionOption, sessionOption } from "./session.ts";

const NO_DECISION = "TokenX has decided no prompt in it.";

export function addExplain(program: Command): void {
  program
    .command("explain")
    .description("say why a thread's last prompt got its route")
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
  const [turn] = latestTurns(store, sessionId, 1);
  const { pin, hold } = readChoices(store, sessionId);
  const advisedOnly = turn && !turn.applied;
  return [
    ...(turn ? explainDecision(turn) : [NO_DECISION]),
    ...(advisedOnly ? ["A hook could only advise this pair; `tokenx codex` applies it."] : []),
    ...(pin ? [`Pinned to ${formatPair(pin)}.`] : hold ? [`Held on ${formatPair(hold)}.`] : []),
    ...explainAdvisor(store, sessionId),
  ];
}
