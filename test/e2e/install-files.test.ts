import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, succeeded } from "../support/world.ts";

const read = (world, name) => fs.readFileSync(join(world.codexHome, name), "utf8");

test("a linked home is trusted with and without CODEX_HOME, and uninstall removes both", async () => {
  const world = await createWorld({ user: "chatgpt", linkedHome: true });
  for (const env of [{}, { CODEX_HOME: world.codexHome }]) {
    succeeded(await world.tokenx(["doctor"], { env }));
  }
  succeeded(await world.tokenx(["uninstall"]));
  expect(read(world, "config.toml")).not.toMatch(/tokenx|hooks/);
});
