import { printTable } from "./measure.ts";
import { SCENARIOS, simulate } from "./savings/simulation.ts";

const THREADS = 2_000;

const change = (cost: number, base: number): string =>
  `${cost > base ? "+" : ""}${((cost / base - 1) * 100).toFixed(0)}%`;

export default async function savings(): Promise<void> {
  console.log(`A simulation of ${THREADS} threads a row, in dollars a thread. No model is called.`);
  console.log("Its assumptions are in docs/launchers.md.");
  const results = SCENARIOS.map((scenario) => ({ ...scenario, ...simulate(scenario, THREADS) }));
  printTable([
    [
      "Threads",
      "Sol/xhigh",
      "Sol/low",
      "Cache-blind",
      "TokenX",
      "vs xhigh",
      "vs low",
      "vs blind",
      "vs forcing",
    ],
    ...results.map(({ name, xhigh, low, blind, forcing, ours }) => [
      name,
      ...[xhigh, low, blind, ours].map((cost) => cost.toFixed(3)),
      ...[xhigh, low, blind, forcing].map((base) => change(ours, base)),
    ]),
  ]);
  const dearer = results.find(({ ours, blind }) => ours > blind);
  if (dearer) throw new Error(`"${dearer.name}" costs more than routing that ignores the cache.`);
}
