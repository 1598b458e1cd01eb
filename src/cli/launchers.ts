import type { Command } from "commander";
import { examples } from "./help.ts";

const LAUNCHERS = [
  [
    "codex",
    "run Codex, with a model and effort chosen for each prompt",
    "alias codex='tokenx codex'",
  ],
  [
    "exec",
    "run `codex exec` on the model and effort that suit the prompt",
    'tokenx exec "Fix the typo"',
  ],
  [
    "app-server",
    "run `codex app-server` for an editor, with a model chosen for each prompt",
    "tokenx app-server",
  ],
] as const;

/** For help only: bin/tokenx.js starts the launchers itself, so that Codex's flags reach it raw. */
export function addLaunchers(program: Command): void {
  for (const [name, description, example] of LAUNCHERS) {
    const codexHelp = name === "codex" ? "codex --help" : `codex ${name} --help`;
    program
      .command(name)
      .description(description)
      .argument("[args...]", `passed on to Codex; see \`${codexHelp}\``)
      .addHelpText("after", examples(example));
  }
}
