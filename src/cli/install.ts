import type { Command } from "commander";
import { examples } from "./help.ts";

const setup = () => import("../install/setup.ts");

export function addInstall(program: Command): void {
  program
    .command("install")
    .description(
      "set TokenX up in Codex: add its hooks, MCP server and skills, and trust the hooks",
    )
    .option(
      "--context-limit",
      "also make plain Codex and the desktop app compact threads at context.limitTokens",
    )
    .option("--editor", "also make VS Code and its forks start Codex through TokenX")
    .addHelpText("after", examples("tokenx install", "tokenx install --editor"))
    .action(async (flags: { contextLimit?: boolean; editor?: boolean }) =>
      (await setup()).install(flags),
    );
  program
    .command("uninstall")
    .description("remove TokenX from Codex's files and your editors' settings")
    .option("--purge", "also delete TokenX's settings and its record of turns")
    .addHelpText("after", examples("tokenx uninstall"))
    .action(async ({ purge }: { purge?: boolean }) => (await setup()).uninstall(purge === true));
  program
    .command("update")
    .description("set up again after a new TokenX, Node or Codex; removes pins")
    .addHelpText("after", examples("tokenx update"))
    .action(async () => (await setup()).update());
}
