import type { Config } from "../config/schema.ts";
import { billFor } from "../domain/prices.ts";
import type { JobResult, JobRun } from "./run.ts";

export function formatResult(result: JobResult): string {
  const changes = [
    list("Patched", result.patched_files),
    list("Outside the allowed files", result.outside_allowed_files),
  ];
  if (result.status === "FAILED") return paragraphs(changes);
  if (result.status === "MALFORMED") return paragraphs(["MALFORMED", result.reply, ...changes]);
  const { status, answer, criteria, blocked, EVIDENCE_PACKET: packet } = result;
  return paragraphs([
    status !== "DONE" && status,
    answer,
    blocked && `Obstacle: ${blocked.obstacle}\nWhy: ${blocked.why}\nNeeded: ${blocked.needed}`,
    list(
      "Criteria",
      criteria?.map(
        (item) => `${item.status}: ${item.criterion}${item.evidence ? ` (${item.evidence})` : ""}`,
      ),
    ),
    packet && `EVIDENCE_PACKET\n${JSON.stringify(packet, null, 2)}`,
    ...changes,
  ]);
}

export function formatFooter(run: JobRun, config: Config): string {
  const { model, means, elapsedMs, outcome } = run;
  const usd = costOf(run, config);
  return [
    `${model}: ${outcome.usage.inputTokens} tokens in, ${outcome.usage.outputTokens} out`,
    usd === undefined ? "unpriced" : `$${usd.toFixed(4)}`,
    `${(elapsedMs / 1000).toFixed(1)} s${means === "text" ? STANDALONE_CAVEAT : ""}`,
  ].join(", ");
}

const STANDALONE_CAVEAT = ". Standalone: it read no file and ran no check.";

export const costOf = ({ model, outcome }: JobRun, { prices }: Config): number | undefined =>
  billFor(model, outcome.usage, { at: Date.now(), tier: "", longContext: false }, prices)?.usd;

/** A model's text must not drive the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");

const list = (title: string, items: string[] | undefined): string | undefined =>
  items && `${title}:\n${items.map((item) => `- ${item}`).join("\n")}`;

const paragraphs = (parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");
