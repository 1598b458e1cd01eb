import { type Command, Option } from "commander";
import type { StatusFlags } from "../report/status/command.ts";
import { examples } from "./help.ts";

export function addStatus(program: Command): void {
  program
    .command("status")
    .description("show how much of your plan is used, and by which threads; needs no install")
    .option("--json", "print the status as JSON")
    .addOption(new Option("--line", "print one line, for a shell prompt or tmux").conflicts("json"))
    .addHelpText("after", examples("tokenx status", "tokenx status --line"))
    .action(async (flags: StatusFlags) =>
      (await import("../report/status/command.ts")).runStatus(flags),
    );
}
