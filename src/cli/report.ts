import { type Command, Option } from "commander";
import type { ModelChoice } from "../domain/pairs.ts";
import type { ReportFlags } from "../report/command.ts";
import { openCommandContext } from "./context.ts";
import { examples } from "./help.ts";

export function addReport(program: Command): void {
  program
    .command("report")
    .description("show real tokens and cost from Codex's transcripts; needs no install")
    .option("--since <day>", "first day, as YYYY-MM-DD in your time zone (default: all time)")
    .option("--until <day>", "last day")
    .addOption(
      new Option("--days <count>", "the last COUNT days, today included").conflicts("since"),
    )
    .option("--thread <id>", "one thread with every turn; the start or end of its id will do")
    .option("--top <count>", "how many threads show their turns (default: 3, or 20 in a file)")
    .option(
      "--baseline <model[/effort]>",
      "estimate the saving against this pair (default: Codex's config)",
    )
    .option("--what-if", "replay past prompts through the local router; stores nothing")
    .option("--json", "print the report as JSON")
    .option("--html <file>", "write the report as one offline page")
    .addHelpText(
      "after",
      examples(
        "tokenx report --days 7",
        "tokenx report --what-if",
        "tokenx report --since 2027-01-01 --baseline sol/high --html report.html",
      ),
    )
    .action(async (flags: ReportFlags & { whatIf?: boolean }) => {
      const { runReport } = await import("../report/command.ts");
      const { config } = await openCommandContext();
      const whatIf = flags.whatIf ? await import("./what-if.ts") : undefined;
      const configured = flags.baseline ? undefined : await askConfiguredPair();
      runReport(flags, config, await whatIf?.setUpWhatIf(config), configured);
    });
}

/** Without an install the report starts no Codex, and it works with none. */
async function askConfiguredPair(): Promise<Partial<ModelChoice> | undefined> {
  const store = (await import("../store/store.ts")).existingStore();
  if (!store) return undefined;
  const { codexSettings } = await import("../codex/config.ts");
  const { codexHome } = await import("../system/paths.ts");
  const settings = codexSettings({ store, run: { cwd: codexHome(), flags: [] } });
  return (await settings.catch(() => undefined))?.pair;
}
