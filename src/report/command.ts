import { writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { readSnapshot } from "../codex/catalog-snapshot.ts";
import type { Config } from "../config/schema.ts";
import type { Catalog } from "../domain/catalog.ts";
import { errorCode, TokenXError } from "../domain/errors.ts";
import { writeStdout } from "../system/stdio.ts";
import { parseBaseline } from "./baseline.ts";
import { buildReport } from "./build.ts";
import { renderHtml } from "./html/page.ts";
import { writeJson } from "./json.ts";
import type { OwnSettings } from "./own-settings.ts";
import { type PeriodOptions, parseCount, parsePeriod } from "./period.ts";
import { createProgress } from "./terminal/progress.ts";
import { wantsColor } from "./terminal/text.ts";
import { renderTerminal } from "./terminal/view.ts";
import type { UsageReport } from "./types.ts";
import type { PromptRouter } from "./what-if.ts";

export interface ReportFlags extends PeriodOptions {
  baseline?: string;
  thread?: string;
  project?: string;
  top?: string;
  titles?: boolean;
  json?: boolean;
  html?: string;
}

export interface WhatIfSetup {
  router: PromptRouter;
  catalog: Catalog;
}

const TOP_IN_TERMINAL = 3;
const TOP_ELSEWHERE = 20;

export function runReport(
  flags: ReportFlags,
  config: Config,
  own: OwnSettings,
  whatIf?: WhatIfSetup,
): void {
  // Parsed rows die young, and V8 would grow their space by tens of megabytes for no gain.
  setFlagsFromString("--semi-space-growth-factor=1");
  // Left alone, it also lets the garbage of many small files grow to several times the live heap.
  setFlagsFromString("--heap-growing-percent=20");
  const { stdout, stderr } = process;
  const inTerminal = !flags.json && flags.html === undefined;
  const top = inTerminal ? TOP_IN_TERMINAL : TOP_ELSEWHERE;
  const progress = createProgress((text) => stderr.write(text));
  let report: UsageReport;
  try {
    report = buildReport({
      period: parsePeriod(flags),
      baseline:
        flags.baseline === undefined ? undefined : parseBaseline(flags.baseline, config.prices),
      own,
      thread: flags.thread,
      project: flags.project,
      titles: flags.titles ?? true,
      top: flags.top === undefined ? top : parseCount("--top", flags.top),
      config,
      catalog: whatIf?.catalog ?? readSnapshot()?.catalog,
      router: whatIf?.router,
      onProgress: stderr.isTTY && process.env.TERM !== "dumb" ? progress.update : undefined,
    });
  } finally {
    progress.clear();
  }

  if (flags.html !== undefined) writePage(flags.html, report);
  if (flags.json) writeJson(report, writeStdout);
  else if (!inTerminal) stdout.write(`Wrote ${flags.html}\n`);
  else {
    const view = { columns: stdout.columns, color: wantsColor(stdout.isTTY === true) };
    const everyTurn = flags.thread !== undefined;
    const withThreads = !whatIf || everyTurn || flags.top !== undefined;
    stdout.write(renderTerminal(report, { ...view, everyTurn, withThreads }));
  }
}

const WRITE_FAULTS: Record<string, string> = {
  ENOENT: "its folder does not exist",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
};

function writePage(path: string, report: UsageReport): void {
  const page = renderHtml(report);
  try {
    writeFileSync(path, page);
  } catch (error) {
    const cause = WRITE_FAULTS[errorCode(error)] ?? errorCode(error);
    throw new TokenXError("invalid_input", `--html cannot write "${path}": ${cause}.`);
  }
}
