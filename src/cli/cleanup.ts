import type { Command } from "commander";
import { forgetSession } from "../store/lifetimes.ts";
import { withRecoveredStore } from "../store/recovered.ts";
import { examples } from "./help.ts";
import { resolveSession, type SessionOption, sessionOption } from "./session.ts";

export function addCleanup(program: Command): void {
  program
    .command("cleanup")
    .description("remove all that TokenX keeps about one thread")
    .addOption(sessionOption("a Codex thread id, or its start or end").makeOptionMandatory())
    .addHelpText("after", examples("tokenx cleanup --session 01a2d5b0-0f2e-7e72-bbd5-bb272ae1fc0e"))
    .action((options: SessionOption) => {
      const session = resolveSession(options);
      const rows = withRecoveredStore((store) => forgetSession(store, session, "cleanup"));
      console.log(`${rows > 0 ? "Removed the" : "There is no"} state of thread ${session}.`);
    });
}
