import type { Command } from "commander";
import { examples } from "./help.ts";

export interface RouteOptions {
  json?: boolean;
  classify?: boolean;
  batch?: boolean;
}

export function addRoute(program: Command): void {
  program
    .command("route")
    .description("show which model and effort a prompt would get; stores nothing")
    .argument("[prompt...]", "the prompt (default: stdin)")
    .option("--json", "print JSON")
    .option("--classify", "make the small model call that a real turn makes when unsure")
    .option("--batch", 'read lines of {"id", "prompt"} on stdin, and write a JSON line for each')
    .addHelpText(
      "after",
      examples('tokenx route "fix the typo in the README"', "tokenx route --batch < prompts.jsonl"),
    )
    .action(async (words: string[], options: RouteOptions) =>
      (await import("./dry-run.ts")).runRoute(words, options),
    );
}
