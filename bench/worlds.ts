import { join } from "node:path";
import Database from "better-sqlite3";
import { createWorld } from "../test/support/world.ts";

export const SMALL_PROMPTS = [
  "Fix the typo in the README.",
  "Add pagination to the orders endpoint and cover it with tests.",
  "continue",
  "The export still times out after your change.",
  "把登录按钮的颜色改成蓝色",
  "Why does the worker deadlock when two jobs finish at once?",
];

/** A question over a pasted log. */
export function largePrompt(bytes: number): string {
  let text = "Why does the import stop here?\n";
  for (let line = 0; text.length < bytes; line++) {
    text += `2027-01-02T10:00:${line % 60} WARN importer row ${line} skipped at src/import.ts:${line % 400}\n`;
  }
  return text;
}

/**
 * Installed, with the classifier off: its time is the model's, and has a section of its own.
 * Benchmarks use the gateway user, since a login adds requests that are no part of what they time.
 */
export async function benchWorld(ledgerRows: number) {
  const config = { "routing.smartClassifier.enabled": false, "dispatch.unplanned": "route" };
  const world = await createWorld({ user: "gateway", config });
  const db = new Database(join(world.codexHome, "tokenx/state.db"));
  db.prepare(
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < @ledgerRows)
     INSERT INTO turns (session, turn, at, route, model, effort, method, reasons, failures, cap, applied)
     SELECT hex((i / 20) * 2654435761 % 4294967296), hex(randomblob(18)), @start + i * 1000, 'standard',
       'gpt-6.2-sol', 'low', 'scorer', 'no_signal', 0, 3, 1 FROM n WHERE @ledgerRows > 0`,
  ).run({ ledgerRows: BigInt(ledgerRows), start: Date.now() - ledgerRows * 1000 });
  db.close();
  return world;
}

export const bothWorlds = async () => [await benchWorld(0), await benchWorld(1_000_000)];
