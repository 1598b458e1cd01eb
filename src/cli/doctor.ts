import type { Command } from "commander";
import { examples } from "./help.ts";

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("ask Codex whether TokenX is loaded, trusted and able to work")
    .option("--json", "print JSON")
    .option("--live", "also make one tiny real call to each model that TokenX uses")
    .addHelpText("after", examples("tokenx doctor", "tokenx doctor --live"))
    .action(async ({ json, live = false }: { json?: boolean; live?: boolean }) => {
      const checks = await (await import("../install/doctor/run.ts")).runDoctor(live);
      const ok = checks.every(({ status }) => status !== "fail");
      const lines = checks.map(
        ({ status, name, detail, fix }) =>
          `${status.padEnd(4)}  ${name.padEnd(10)}  ${detail}${fix ? `\n${"fix:".padStart(17)} ${fix}` : ""}`,
      );
      console.log(json ? JSON.stringify({ ok, checks }, null, 2) : lines.join("\n"));
      if (!ok) process.exitCode = 1;
    });
}
