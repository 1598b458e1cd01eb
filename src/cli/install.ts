import type { Command } from "commander";
import { examples } from "./help.ts";

const setup = () => import("../install/setup.ts");

export function addInstall(program: Command): void {
  program
    .command("install")
    .description("register TokenX's hooks, server and skills with Codex, and trust the hooks")
    .option(
      "--context-limit",
      "also write context.limitTokens to config.toml, for plain Codex and the desktop app",
    )
    .option("--editor", "also make VS Code and its forks start Codex through TokenX")
    .addHelpText("after", examples("tokenx install", "tokenx install --editor"))
    .action(async (flags: { contextLimit?: boolean; editor?: boolean }) =>
      (await setup()).install(flags),
    );
  program
    .command("uninstall")
    .description("remove TokenX from Codex's files and your editors' settings")
    .option("--purge", "also delete TokenX's config and ledger")
    .addHelpText("after", examples("tokenx uninstall"))
    .action(async ({ purge }: { purge?: boolean }) => (await setup()).uninstall(purge === true));
  program
    .command("update")
    .description("register again after a new TokenX, Node or Codex; removes pins and plans")
    .addHelpText("after", examples("tokenx update"))
    .action(async () => (await setup()).update());
}
