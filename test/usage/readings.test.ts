import { expect, test } from "vitest";
import { readingOf } from "../../src/usage/readings.ts";

const NOW = 18e11;

test.each([
  [60, NOW / 1000 + 60, 60, NOW + 60_000],
  [12_345, NOW / 1000 + 60, 100, NOW + 60_000],
  [60, NOW + 60_000, 60, undefined],
  [60, 1e18, 60, undefined],
])(
  "a window at %d percent that resets at %d reads as %d and %s",
  (used, resets, usedPercent, resetsAt) => {
    const primary = { used_percent: used, window_minutes: 300, resets_at: resets };
    expect(readingOf({ primary }, NOW).windows).toEqual([
      { windowMinutes: 300, usedPercent, resetsAt },
    ]);
  },
);
