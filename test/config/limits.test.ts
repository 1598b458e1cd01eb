import { mkdirSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withProjectFile } from "../../src/config/project.ts";
import { parseConfig } from "../../src/config/schema.ts";
import { standingOf, threadBaseAfter } from "../../src/domain/budget.ts";
import { statePath } from "../../src/system/paths.ts";

test.each([
  [null, 2, 2],
  [5, 2, 2],
  [5, 9, 5],
  [5, null, 5],
  [null, null, null],
])("the user's limit of %s and a project's of %s make %s", (own, set, limit) => {
  mkdirSync(statePath());
  writeFileSync(statePath("project.json"), JSON.stringify({ limits: { turnUsd: set } }));
  const config = parseConfig({ limits: { turnUsd: own, threadUsd: 7 } });
  expect(withProjectFile(config, statePath("project.json")).limits).toEqual({
    turnUsd: limit,
    threadUsd: 7,
  });
});

test.each([0, -1, "1", true])("%j is no limit", (turnUsd) => {
  expect(() => parseConfig({ limits: { turnUsd } })).toThrow("limits.turnUsd");
});

const TEN_DIMES = Array(10)
  .fill(0.1)
  .reduce((sum, dime) => sum + dime);

test.each([
  [1, null, 0.69, 0.1, "turn under"],
  [1, null, 0.7, 0.1, "turn near"],
  [1, null, 0.99, 0.1, "turn near"],
  [1, null, TEN_DIMES, 0.1, "turn reached"],
  [1, null, 0.59, 0.5, "turn under"],
  [1, null, 0.6, 0, "turn near"],
  [50, null, 44, 0.1, "turn under"],
  [50, null, 45, 0.1, "turn near"],
  [1, 3.1, 0.9, 0.1, "turn near"],
  [1, 2.5, 0.5, 0.1, "thread reached"],
  [1, 2.5, 1.5, 0.1, "thread reached"],
  [null, null, 99, 0.1, undefined],
])(
  "with limits of %s and %s, after two dollars, a turn of %s in rounds of %s is: %s",
  (turnUsd, threadUsd, usd, roundUsd, expected) => {
    const standing = standingOf(
      { turnUsd, threadUsd },
      { turnBase: 2, threadBase: 0 },
      { usd: 2 + usd, roundUsd },
    );
    expect(standing && `${standing.scope} ${standing.level}`).toBe(expected);
  },
);

test("a prompt renews a thread's limit only once it is reached", () => {
  const bases = [0.99, TEN_DIMES, 1.4].map((usd) => threadBaseAfter({ threadUsd: 1 }, 0, usd));
  expect(bases).toEqual([0, TEN_DIMES, 1.4]);
});

test("a request that is not counted yet brings the wrap-up forward, and never the stop", () => {
  const limits = { turnUsd: 1, threadUsd: null };
  const levelAt = (usd, pendingUsd) =>
    standingOf(limits, { turnBase: 0, threadBase: 0 }, { usd, roundUsd: 0, pendingUsd }).level;
  expect([levelAt(0.5, 0), levelAt(0.4, 0.1), levelAt(0.5, 0.1), levelAt(0.9, 0.5)]).toEqual([
    "under",
    "under",
    "near",
    "near",
  ]);
});
