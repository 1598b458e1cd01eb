import type { Command } from "commander";
import { addBriefFlags, toFields } from "./brief-flags.ts";
import { openCommandContext } from "./context.ts";
import { examples } from "./help.ts";

export function addWork(program: Command): void {
  const command = program
    .command("work")
    .description("run one job on a DeepSeek worker, in this folder")
    .argument("[task]", "what the worker is to do (default: stdin)")
    .requiredOption("--agent <agent>", "flash (reads) or pro (can edit)", (value) =>
      value.toLowerCase(),
    )
    .option("--sandbox <mode>", "read-only (default), workspace-write or danger-full-access");
  addBriefFlags(command)
    .option(
      "--evidence-packet <file>",
      "for pro: the --json result of a flash job, or its EVIDENCE_PACKET",
    )
    .option("--standalone", "one text-only request: no tools and no files, unlike a real worker")
    .option("--json", "print the result as JSON")
    .option("--quiet", "print no progress")
    .addHelpText(
      "after",
      `\nGive - for --context or --evidence-packet to read it from stdin.
Exit codes: 0 done; 1 refused, failed or malformed; 2 blocked or incomplete; 3 needs pro.
${examples(
  'tokenx work --agent flash --policy FAST "List the callers of parse()"',
  'tokenx work --agent pro --policy SPEC --sandbox workspace-write "Fix the flaky login test"',
  'tail -200 build.log | tokenx work --agent flash --standalone --context - "What failed first?"',
)}`,
    )
    .action(async (task: string | undefined, options: object) =>
      (await import("../workers/command.ts")).runWork(
        { task, ...toFields(options) },
        await openCommandContext(),
      ),
    );
}
