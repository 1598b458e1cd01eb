import { Command } from "commander";
import { description, version } from "../../package.json";
import { errorCode, errorMessage } from "../domain/errors.ts";
import { addAssignment } from "./assignment.ts";
import { addCleanup } from "./cleanup.ts";
import { addConfig } from "./config.ts";
import { addDoctor } from "./doctor.ts";
import { addEval } from "./eval.ts";
import { addExplain } from "./explain.ts";
import { addHook } from "./hook.ts";
import { addInstall } from "./install.ts";
import { addLaunchers } from "./launchers.ts";
import { addPin } from "./pin.ts";
import { addReport } from "./report.ts";
import { addRoute } from "./route.ts";
import { addStatus } from "./status.ts";
import { addWork } from "./work.ts";

const COMMANDS = [
  addInstall,
  addDoctor,
  addLaunchers,
  addRoute,
  addExplain,
  addPin,
  addCleanup,
  addConfig,
  addAssignment,
  addWork,
  addEval,
  addStatus,
  addReport,
  addHook,
];

export async function main(): Promise<void> {
  // A reader such as `head` may leave early.
  process.stdout.on("error", (error) => process.exit(errorCode(error) === "EPIPE" ? 0 : 1));
  const program = new Command("tokenx")
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help for usage.");
  for (const add of COMMANDS) add(program);
  try {
    await program.parseAsync();
  } catch (error) {
    if (errorCode(error) === "EPIPE") return;
    console.error(`tokenx: ${errorMessage(error)}`);
    process.exitCode = 1;
  }
}
