import type { Command } from "commander";
import { examples } from "./help.ts";

/** `bin/tokenx.js` starts `hook` and `mcp` from their own bundles; this gives them their help. */
export function addHook(program: Command): void {
  program
    .command("hook")
    .description("answer one Codex hook event: JSON on stdin, the reply on stdout")
    .addHelpText(
      "after",
      examples(
        `echo '{"hook_event_name":"UserPromptSubmit","session_id":"s","turn_id":"t","model":"gpt-6.2-sol","prompt":"fix the typo"}' | tokenx hook`,
      ),
    );
  program.command("mcp", { hidden: true }).description("the resident server, which Codex starts");
}
