import { isatty } from "node:tty";
import { loadConfig } from "../../config/load.ts";
import { writeStdout } from "../../system/stdio.ts";
import { painter, wantsColor } from "../terminal/text.ts";
import { buildStatus, type Status } from "./build.ts";
import { renderLine, renderStatus } from "./view.ts";

export interface StatusFlags {
  json?: boolean;
  line?: boolean;
}

export function runStatus({ json, line }: StatusFlags): void {
  const status = buildStatus(loadConfig(), Date.now(), !line);
  const isTerminal = !json && !line && isatty(1);
  const columns = isTerminal && process.stdout.columns;
  const screen = {
    columns: Math.min(columns || 80, 80),
    paint: painter(wantsColor(isTerminal)),
  };
  if (json) writeStdout(`${JSON.stringify(toJson(status), null, 2)}\n`);
  else writeStdout(`${line ? renderLine(status) : renderStatus(status, screen)}\n`);
}

/** Times are in seconds since 1970, as Codex gives them. */
function toJson({ provider, meter, isPacing, windows, spend, now }: Status): object {
  const seconds = (ms: number | undefined) => (ms === undefined ? null : Math.floor(ms / 1000));
  return {
    provider,
    readAt: seconds(meter?.at),
    ageSeconds: seconds(meter && Math.max(0, now - meter.at)),
    stale: meter?.isStale ?? false,
    pacing: isPacing,
    windows: windows.map(({ windowMinutes, usedPercent, resetsAt, runsOutAt, threads }) => ({
      windowMinutes,
      usedPercent,
      resetsAt: seconds(resetsAt),
      runsOutAt: seconds(runsOutAt),
      threads,
    })),
    spend: spend ?? null,
  };
}
