import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compactionsOf, scriptWithCompaction, sized } from "../support/context.ts";
import { pairsOf } from "../support/launchers.ts";
import { shell, steps } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

const FEATURE = "Add a CSV export to the orders page, with tests";

test.each([
  ['model = "gpt-6.2-sol"', "gpt-6.2-sol/low", "so that is the standard route"],
  ['model = "gpt-6.2-astra"', "gpt-6.2-sol/medium", "which costs less"],
])("with %s, ordinary work runs on %s", async (toml, pair, words) => {
  const world = await createWorld({ install: false, toml });
  expect(succeeded(await world.tokenx(["install"])).stdout).toContain(words);
  succeeded(await world.tokenx(["exec", FEATURE]));
  expect(pairsOf(world)).toEqual([pair]);
});

test.each([
  ["", 1, "now compacts"],
  ["model_auto_compact_token_limit = 200000", 0, "Your own"],
])(
  "--context-limit beside '%s' compacts plain Codex %d times, and leaves no trace",
  async (toml, count, words) => {
    const world = await createWorld({ install: false, toml });
    const settings = () => readFileSync(join(world.codexHome, "config.toml"), "utf8");
    const before = settings();
    expect(succeeded(await world.tokenx(["install", "--context-limit"])).stdout).toContain(words);
    scriptWithCompaction(world, steps(sized(125_000, shell("true"))));
    succeeded(await world.codex(["exec", FEATURE]));
    expect(compactionsOf(world)).toHaveLength(count);
    succeeded(await world.tokenx(["uninstall"]));
    expect(settings()).toBe(before);
  },
);
