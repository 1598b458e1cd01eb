import { spawnSync } from "node:child_process";
import { defineConfig } from "vitest/config";

const skipUi = !process.env.CI && spawnSync("tmux", ["-V"]).status !== 0;
if (skipUi) console.warn("tmux is not installed, so the tests of Codex's UI are left out.");

const UI_TESTS = "test/e2e/ui*.test.ts";

const common = {
  setupFiles: "test/support/setup.ts",
  testTimeout: 90_000,
  hookTimeout: 90_000,
  expect: { requireAssertions: true, poll: { timeout: 20_000 } },
};

export default defineConfig({
  test: {
    projects: [
      { test: { ...common, name: "main", include: ["test/**/*.test.ts"], exclude: [UI_TESTS] } },
      // A real terminal UI sometimes loses a key on a busy machine.
      { test: { ...common, name: "ui", include: skipUi ? [] : [UI_TESTS], retry: 2 } },
    ],
    globalSetup: "test/support/build.ts",
    maxWorkers: 2,
  },
});
