import { localRouter } from "../cli/report-router.ts";
import { peekCatalog } from "../codex/catalog.ts";
import { loadConfig } from "../config/load.ts";
import { type ReportFlags, runReport as run } from "../report/command.ts";

// A bundle of its own, so that a plain report does not load the router.
export async function runReport(flags: ReportFlags): Promise<void> {
  const catalog = await peekCatalog();
  run(flags, { catalog, router: localRouter(loadConfig(), catalog) });
}
