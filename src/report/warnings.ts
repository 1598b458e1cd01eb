import { relative } from "node:path";
import { codexHome } from "../system/paths.ts";
import { count, tokens, withoutControls } from "./format.ts";
import type { History } from "./history.ts";
import type { Transcript } from "./transcript.ts";
import type { UsageReport } from "./types.ts";

/** Everything that makes the figures less than whole, each with an example file. */
export function historyWarnings(history: History, transcripts: Transcript[]): string[] {
  const { unreadable, indexFailure } = history;
  const warnings: string[] = [];
  const note = (amount: (transcript: Transcript) => number, say: (total: number) => string) => {
    const affected = transcripts.filter(amount);
    const total = affected.reduce((sum, transcript) => sum + amount(transcript), 0);
    if (affected[0]) warnings.push(`${say(total)} See ${nameOf(affected[0].file.path)}`);
  };
  if (unreadable[0]) {
    const { path, code } = unreadable[0];
    const files = count(unreadable.length, "unreadable file");
    warnings.push(`Usage is missing from ${files} (${code}). See ${nameOf(path)}`);
  }
  note(
    ({ damagedRows }) => damagedRows,
    (total) => `Skipped ${count(total, "line")}: half-written, damaged or too long to read.`,
  );
  note(
    ({ unknownRows }) => unknownRows,
    (total) => `Skipped ${count(total, "row")} of an unknown type with token counts.`,
  );
  note(
    ({ orphaned }) => Number(orphaned),
    (total) =>
      `What a deleted thread used is counted once, on the day of its first fork (${count(total, "fork")} found).`,
  );
  if (indexFailure) {
    warnings.push(
      `The index could not be saved (${indexFailure}), so the next report reads everything again.`,
    );
  }
  return warnings;
}

export function priceWarnings(models: UsageReport["byModel"], unknownTiers: Set<string>): string[] {
  const unpriced = models
    .filter(({ unpricedTokens }) => unpricedTokens > 0)
    .map(({ model, unpricedTokens }) => `${model} (${tokens(unpricedTokens)} tokens)`);
  const tiers = [...unknownTiers].join(", ");
  return [
    unpriced.length > 0 &&
      `Unpriced, and left out of every cost: ${unpriced.join(", ")}. Add a price under "prices" in TokenX's config.`,
    tiers && `Priced at the standard rate, as no other is known: service tier ${tiers}.`,
  ].filter((warning) => typeof warning === "string" && warning !== "") as string[];
}

const nameOf = (path: string): string => withoutControls(relative(codexHome(), path));
