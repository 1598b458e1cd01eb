import { isatty } from "node:tty";
import type { Command } from "commander";
import { composePrompt } from "../agents/contract/compose.ts";
import { parseAssignment } from "../agents/contract/job.ts";
import { childWorker } from "../agents/matrix.ts";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import { ROLE_RIGHTS, ROLES } from "../domain/roles.ts";
import { parseJson } from "../system/json.ts";
import { readStdin } from "../system/stdio.ts";
import { addBriefFlags, toFields } from "./brief-flags.ts";
import { examples } from "./help.ts";

export function addAssignment(program: Command): void {
  const command = program
    .command("assignment")
    .description("print a sub-agent's prompt from flags, or from JSON on stdin; starts nothing")
    .option("--role <role>", ROLES.join(", "))
    .option("--task <text>", "what the agent is to do");
  addBriefFlags(command)
    .addHelpText(
      "after",
      examples(
        'tokenx assignment --role repo_reader --policy FAST --task "List the callers of parse()"',
        `echo '{"role":"file_editor","task":"Fix the title","allowed_files":["README.md"]}' | tokenx assignment`,
      ),
    )
    .action(render);
}

function render(options: object): void {
  const fromFlags = Object.keys(options).length > 0 || isatty(0);
  const what = "The assignment";
  const fields = parseAssignment(
    fromFlags ? toFields(options) : parseJson(what, readStdin(what, MAX_CONFIG_BYTES)),
  );
  // With no turn to look at, the matrix is checked for the highest route that the role can reach.
  const { highestRoute, followsFloor } = ROLE_RIGHTS[fields.role];
  const worker = childWorker(followsFloor ? "deep" : highestRoute);
  console.log(composePrompt({ ...fields, worker }, fields));
}
