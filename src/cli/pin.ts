import type { Command } from "commander";
import { setPairThroughDaemon } from "../codex/app-server/daemon.ts";
import { loadCatalog } from "../codex/catalog.ts";
import { TokenXError } from "../domain/errors.ts";
import { formatPair } from "../domain/pairs.ts";
import { resolveChoice } from "../router/choice.ts";
import { changeChoices, clearChoices } from "../store/choices.ts";
import { withRecoveredStore } from "../store/recovered.ts";
import { openCommandContext } from "./context.ts";
import { examples } from "./help.ts";
import { resolveSession, type SessionOption, sessionOption } from "./session.ts";

export function addPin(program: Command): void {
  program
    .command("pin")
    .description("keep a thread on one model and effort, with no sub-agents")
    .argument("<model/effort>", "luna, terra, sol, astra or a model's full name, and an effort")
    .addOption(sessionOption())
    .addHelpText("after", examples("tokenx pin terra/high"))
    .action(pin);
  program
    .command("clear")
    .description("let TokenX choose a thread's model again, after a pin or /model")
    .addOption(sessionOption())
    .addHelpText("after", examples("tokenx clear"))
    .action(clear);
}

async function pin(text: string, options: SessionOption): Promise<void> {
  const [, model, effort] = /^(.+)\/([^/]+)$/.exec(text) ?? [];
  if (!model || !effort) {
    throw new TokenXError(
      "invalid_input",
      `Expected MODEL/EFFORT, such as terra/high; got "${text}".`,
    );
  }
  const choice = { model: model.trim(), effort: effort.trim() };
  const pair = resolveChoice(
    choice,
    (await openCommandContext()).config,
    (await loadCatalog()).catalog,
  );
  const sessionId = resolveSession(options);
  withRecoveredStore((store) => changeChoices(store, sessionId, { pin: pair }));
  console.log(`Thread ${sessionId} is pinned to ${formatPair(pair)}.`);
  console.log(
    (await setPairThroughDaemon(sessionId, pair))
      ? "Codex will use it from the next turn."
      : "`tokenx codex` and `tokenx exec` apply it on the next turn; elsewhere, switch with /model.",
  );
}

function clear(options: SessionOption): void {
  const sessionId = resolveSession(options);
  const cleared = withRecoveredStore((store) => clearChoices(store, sessionId));
  console.log(`Thread ${sessionId} ${cleared ? "is routed automatically again" : "has no pin"}.`);
}
