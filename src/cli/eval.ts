import type { Command } from "commander";
import { openCommandContext } from "./context.ts";
import { examples } from "./help.ts";

export function addEval(program: Command): void {
  program
    .command("eval")
    .description("measure whether TokenX's instructions help DeepSeek workers; makes paid calls")
    .option("--agent <agent>", "flash or pro (default: both)", (value) => value.toLowerCase())
    .option("--task <ids...>", "only these tasks")
    .option("--repeats <count>", "runs of each task in each variant (default: 3)", Number)
    .option("--jobs <count>", "runs at a time (default: 4)", Number)
    .option("--list", "list the tasks, and send nothing")
    .option("--json", "print JSON, with every run")
    .addHelpText("after", examples("tokenx eval --list", "tokenx eval --agent flash --repeats 5"))
    .action(async (flags: object) =>
      (await import("../workers/eval/command.ts")).runEval(flags, await openCommandContext()),
    );
}
