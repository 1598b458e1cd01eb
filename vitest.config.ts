import { spawnSync } from "node:child_process";
import { defineConfig } from "vitest/config";

const skipUi = !process.env.CI && spawnSync("tmux", ["-V"]).status !== 0;
if (skipUi) console.warn("tmux is not installed, so the tests of Codex's UI are left out.");

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: skipUi ? ["test/e2e/ui*.test.ts"] : [],
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/setup.ts",
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000 } },
    maxWorkers: 2,
  },
});
