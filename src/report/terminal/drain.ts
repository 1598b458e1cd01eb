import { dollars } from "../format.ts";
import { minuteOf } from "../period.ts";
import { windowLines } from "../status/view.ts";
import type { Advice, UsageReport } from "../types.ts";
import { causeRows, causesTitle, meterNote, shareText, turnName } from "../wording.ts";
import { indented, type Screen, table } from "./table.ts";
import { fit, wrap } from "./text.ts";

/** Why the quota drained. */
export function drainLines(report: UsageReport, screen: Screen): string[] {
  if (report.costliestTurns.length === 0) return meterLines(report, screen);
  const causes = causeRows(report).map(({ label, share, cells }) => ({
    label,
    size: share,
    cells,
  }));
  return [
    ...meterLines(report, screen),
    ...table(causesTitle(report), ["Share", "Cost"], causes, screen, 1),
    ...turnLines(report, screen),
  ];
}

export function adviceLines(advice: Advice[], screen: Screen): string[] {
  if (advice.length === 0) return [];
  const { columns, paint } = screen;
  const lines = advice.flatMap(({ text, command }) => [
    ...indented(text, screen),
    ...wrap(command, columns - 4).map((line) => `    ${paint("cyan", line)}`),
  ]);
  return ["", paint("bold", "Worth changing"), ...lines];
}

function meterLines(report: UsageReport, screen: Screen): string[] {
  const { meter } = report;
  if (!meter) return [];
  const status = { meter, now: meter.now };
  return [
    "",
    ...meter.windows.flatMap((window) => windowLines(window, status, screen)),
    ...indented(meterNote(report), screen).map((line) => screen.paint("dim", line)),
  ];
}

/** A title ends its line, so that one which reads from the right moves no figure. */
function turnLines({ costliestTurns }: UsageReport, { columns, paint }: Screen): string[] {
  const widest = (cells: string[]): number => Math.max(...cells.map(({ length }) => length));
  const costColumns = widest(costliestTurns.map(({ costUsd }) => dollars(costUsd)));
  const nameColumns = widest(costliestTurns.map(turnName));
  const lines = costliestTurns.map((turn) => {
    const cells = [
      dollars(turn.costUsd).padStart(costColumns),
      shareText(turn.share).padStart(4),
      columns >= 60 && minuteOf(Date.parse(turn.startedAt)).slice(5),
      turnName(turn).padEnd(nameColumns),
      turn.title ?? turn.project,
    ];
    return fit(`  ${cells.filter(Boolean).join("  ")}`, columns).trimEnd();
  });
  return ["", paint("bold", "Costliest turns, and their threads"), ...lines];
}
