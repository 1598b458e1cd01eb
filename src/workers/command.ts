import { isatty } from "node:tty";
import * as z from "zod/mini";
import { TokenXError } from "../domain/errors.ts";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import { validate } from "../domain/validate.ts";
import { readTextFile } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { readStdin } from "../system/stdio.ts";
import { refuseSecrets, requireWorkers } from "./admit.ts";
import { parseJob, parseStandaloneJob } from "./contract/job.ts";
import { INTERRUPTED_EXIT_CODE, onInterrupt } from "./interrupt.ts";
import { requireCompanyPolicy } from "./policy/policy.ts";
import { type JobContext, type JobResult, runJob } from "./run.ts";
import { permissionsFor, SANDBOX_MODES } from "./sandbox/permissions.ts";
import { formatFooter, formatResult, printable } from "./view.ts";

const flagsSchema = z.looseObject({
  task: z.optional(z.string()),
  context: z.optional(z.string()),
  evidence_packet: z.optional(z.string()),
  sandbox: z._default(z.enum(SANDBOX_MODES), "read-only"),
});

const EXIT_CODES: Record<JobResult["status"], number> = {
  DONE: 0,
  FAILED: 1,
  MALFORMED: 1,
  BLOCKED: 2,
  INCOMPLETE: 2,
  ESCALATE_TO_PRO: 3,
};

/** `tokenx work`. The result goes to stdout, and all else to stderr. */
export async function runWork(
  input: object,
  { config, store }: Pick<JobContext, "config" | "store">,
): Promise<void> {
  const { sandbox, standalone, json, quiet, ...flags } = validate(
    "The command",
    flagsSchema,
    input,
  );
  if (sandbox !== "read-only" && (standalone || flags.agent === "flash")) {
    const why = standalone ? "--standalone has no tools" : "Flash cannot write";
    throw new TokenXError("invalid_input", `${why}, so it takes no --sandbox ${sandbox}.`);
  }
  const job = (standalone ? parseStandaloneJob : parseJob)(readFields(flags));
  const key = requireWorkers(config);
  refuseSecrets(job, key);
  const policy = await requireCompanyPolicy(config, { cwd: process.cwd(), flags: [] });

  const project = process.cwd();
  const workplace = standalone
    ? undefined
    : { project, permissions: permissionsFor(sandbox, project) };
  const progress = (message: string): void =>
    quiet ? undefined : console.error(printable(message));
  const signal = onInterrupt();
  const run = await runJob(job, { config, store, key, policy, workplace, signal, progress });
  const { result, model, outcome } = run;
  if (json) {
    const about = { model, standalone: !workplace, usage: outcome.usage };
    console.log(JSON.stringify({ ...result, ...about }, null, 2));
  } else {
    const text = formatResult(result);
    if (text) console.log(printable(text));
  }
  if ("error" in result) console.error(printable(`tokenx: ${result.error}`));
  if (result.status !== "FAILED") progress(formatFooter(run, config));
  process.exitCode = signal.aborted ? INTERRUPTED_EXIT_CODE : EXIT_CODES[result.status];
}

function readFields(flags: Omit<z.infer<typeof flagsSchema>, "sandbox">): Record<string, unknown> {
  const { task = "-", context, evidence_packet: packet } = flags as z.infer<typeof flagsSchema>;
  const fromStdin = [task, context, packet].filter((value) => value === "-").length;
  if (fromStdin > 1) {
    throw new TokenXError(
      "invalid_input",
      "Only one of the task, --context and --evidence-packet can come from stdin.",
    );
  }
  if (flags.task === undefined && isatty(0)) {
    throw new TokenXError("invalid_input", "Give the task as an argument or on stdin.");
  }
  return {
    ...flags,
    task: task === "-" ? readText("The task") : task,
    context: context === "-" ? readText("The context") : context,
    evidence_packet: packet === undefined ? undefined : readPacket(packet),
  };
}

function readText(what: string): string {
  const text = readStdin(what, MAX_CONFIG_BYTES);
  if (text.includes("\0")) throw new TokenXError("invalid_input", `${what} is not UTF-8 text.`);
  return text.replace(/\r\n?/g, "\n");
}

function readPacket(path: string): unknown {
  const what = "The evidence packet";
  const text = path === "-" ? readText(what) : readTextFile(path, MAX_CONFIG_BYTES);
  if (text === undefined) throw new TokenXError("invalid_input", `There is no file ${path}.`);
  const value = parseJson(what, text) as { status?: unknown; EVIDENCE_PACKET?: unknown } | null;
  if (value?.status && !value.EVIDENCE_PACKET) {
    throw new TokenXError("invalid_input", "That result holds no EVIDENCE_PACKET.");
  }
  return value?.EVIDENCE_PACKET ?? value;
}
