import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { refreshCatalog } from "../../src/codex/catalog.ts";
import { readAllowance, saveAllowance } from "../../src/store/allowances.ts";
import { readChoices } from "../../src/store/choices.ts";
import { requireIntact } from "../../src/store/health.ts";
import { packagePath } from "../../src/system/paths.ts";
import { withStore } from "../support/store.ts";

const THREADS = 40;
const CAP = 3;
const pair = { model: "gpt-6-luna", effort: "low" };

// Each process claims through the real guard and pins, and reports only what has been committed.
const WORKER = `
  import { writeSync } from "node:fs";
  import { parseHookEvent } from "./src/codex/hook-wire.ts";
  import { onGuardedTool } from "./src/hooks/guard.ts";
  import { changeChoices } from "./src/store/choices.ts";
  import { openStore } from "./src/store/store.ts";
  (async () => {
    for (let round = 0; round < 400; round++) {
      const session_id = "s" + (round % ${THREADS});
      const tool_input = { task_name: "n" + process.pid + "_" + round, message: "m" };
      const event = { hook_event_name: "PreToolUse", tool_name: "spawn_agent", turn_id: "t" };
      const result = await onGuardedTool(parseHookEvent({ ...event, session_id, tool_input }));
      if (!result.block) writeSync(1, "claim " + session_id + "\\n");
      if (result.block?.includes("failed")) writeSync(1, "failure " + result.block + "\\n");
      changeChoices(openStore(), tool_input.task_name, ${JSON.stringify({ pin: pair })});
      writeSync(1, "pin " + tool_input.task_name + "\\n");
    }
  })();`;

test("64 processes killed at random points never pass a budget, lose a pin or lock the store", async () => {
  const home = process.env.CODEX_HOME;
  const outfile = join(home, "worker.cjs");
  const define = { "import.meta.filename": JSON.stringify(packagePath("dist/hook.cjs")) };
  buildSync({
    stdin: { contents: WORKER, resolveDir: packagePath() },
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    define,
    outfile,
  });
  const sessions = Array.from({ length: THREADS }, (_, index) => `s${index}`);
  withStore((store) => {
    for (const sessionId of sessions)
      saveAllowance(
        store,
        { sessionId, turnId: "t" },
        { route: "economy", pair, cap: CAP, ban: null },
      );
  });
  writeFileSync(join(home, "tokenx/config.json"), '{"dispatch":{"unplanned":"route"}}');
  await refreshCatalog();

  const outputs = await Promise.all(
    fc.sample(fc.noBias(fc.integer({ min: 0, max: 30 })), 64).map(async (delay) => {
      const child = spawn(process.execPath, [outfile], { stdio: ["ignore", "pipe", "inherit"] });
      let output = "";
      child.stdout.on("data", (chunk) => {
        output += chunk;
        if (/pin .*pin /s.test(output)) setTimeout(() => child.kill("SIGKILL"), delay);
      });
      await once(child, "close");
      return output;
    }),
  );
  const reported = (kind) =>
    outputs
      .join("")
      .split("\n")
      .filter((line) => line.startsWith(kind))
      .map((line) => line.slice(kind.length + 1));

  expect(reported("failure")).toEqual([]);
  expect(reported("claim").length).toBeGreaterThan(CAP);
  expect(reported("pin").length).toBeGreaterThan(64);
  withStore((store) => {
    store.transaction(() => requireIntact(store));
    for (const sessionId of sessions) {
      const { used } = readAllowance(store, { sessionId, turnId: "t" });
      expect(reported("claim").filter((id) => id === sessionId).length).toBeLessThanOrEqual(used);
      expect(used).toBeLessThanOrEqual(CAP);
    }
    expect(reported("pin").filter((id) => !readChoices(store, id).pin)).toEqual([]);
  });
});
