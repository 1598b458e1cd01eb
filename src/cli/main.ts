import { Command } from "commander";
import { description, version } from "../../package.json";
import { errorCode, errorMessage } from "../domain/errors.ts";
import { COMMANDS } from "./commands.ts";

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
