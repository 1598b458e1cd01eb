export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)] ?? Number.NaN;
}

/** Median milliseconds of each job. The jobs take turns, so that noise falls on all alike. */
export async function race<Name extends string>(
  rounds: number,
  jobs: Record<Name, () => unknown>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => unknown>(jobs);
  const samples = entries.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, [, job]] of entries.entries()) {
      const start = performance.now();
      await job();
      samples[index]?.push(performance.now() - start);
    }
  }
  const medians = entries.map(([name], index) => [name, median(samples[index] ?? [])]);
  return Object.fromEntries(medians);
}

/** Prints a Markdown table; the first row is the header. */
export function printTable(rows: (string | number)[][]): void {
  const cells = rows.map((row) =>
    row.map((cell) => (typeof cell === "number" ? String(Number(cell.toFixed(2))) : cell)),
  );
  const widths = (cells[0] ?? []).map((_, column) =>
    Math.max(...cells.map((row) => row[column]?.length ?? 0)),
  );
  const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  lines.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  console.log(`\n${lines.map((line) => `| ${line.join(" | ")} |`).join("\n")}`);
}
