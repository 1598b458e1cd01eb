import { type Command, Option } from "commander";
import type { ReportFlags } from "../report/command.ts";
import type { OwnSettings } from "../report/own-settings.ts";
import { openCommandContext } from "./context.ts";
import { examples } from "./help.ts";

export function addReport(program: Command): void {
  program
    .command("report")
    .description("show where your quota went, from Codex's transcripts; needs no install")
    .option("--since <when>", "a day (YYYY-MM-DD) or a time back from now, such as 5h or 7d")
    .option("--until <day>", "last day")
    .addOption(
      new Option("--days <count>", "the last COUNT days, today included").conflicts("since"),
    )
    .option("--thread <id>", "one thread with every turn; the start or end of its id will do")
    .option("--project <folder>", "only the threads of this folder, by its path or its name")
    .option("--top <count>", "how many threads show their turns (default: 3, or 20 in a file)")
    .option(
      "--baseline <model[/effort]>",
      "estimate the saving against this model and effort (default: your Codex settings)",
    )
    .option("--what-if", "estimate what TokenX would have saved on your own threads")
    .option("--no-titles", "leave out titles and folder names, for a report that you share")
    .option("--json", "print the report as JSON")
    .option("--html <file>", "write the report as one offline page")
    .addHelpText(
      "after",
      examples(
        "tokenx report --since 5h",
        "tokenx report --days 7 --project .",
        "tokenx report --what-if",
        "tokenx report --since 2027-01-01 --no-titles --html report.html",
      ),
    )
    .action(async (flags: ReportFlags & { whatIf?: boolean }) => {
      const { runReport } = await import("../report/command.ts");
      const { config } = await openCommandContext();
      const whatIf = flags.whatIf ? await import("./what-if.ts") : undefined;
      const own = await askOwnSettings();
      runReport(flags, config, own, await whatIf?.setUpWhatIf(own));
    });
}

/** Without an install the report starts no Codex, and it works with none. */
async function askOwnSettings(): Promise<OwnSettings> {
  const own = (await import("../report/own-settings.ts")).readOwnSettings();
  const store = (await import("../store/store.ts")).existingStore();
  if (!store) return own;
  const { codexSettings } = await import("../codex/config.ts");
  const { codexHome } = await import("../system/paths.ts");
  const asked = codexSettings({ store, run: { cwd: codexHome(), flags: [] } });
  const { pair, setsCompactLimit } = (await asked.catch(() => undefined)) ?? own;
  return { ...own, pair, setsCompactLimit };
}
