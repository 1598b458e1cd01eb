import { mkdirSync, readFileSync } from "node:fs";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { callsBetween } from "../../src/store/calls.ts";
import { readChoices } from "../../src/store/choices.ts";
import { openDatabase } from "../../src/store/database.ts";
import { storePath } from "../../src/store/file.ts";
import { denialsBySession } from "../../src/store/ledger.ts";
import { MIGRATIONS } from "../../src/store/schema.ts";
import { latestTurns } from "../../src/store/turns.ts";
import { statePath } from "../../src/system/paths.ts";
import { withStore } from "../support/store.ts";

const pair = { model: "gpt-6.1-terra", effort: "high" };
const versions = MIGRATIONS.map((_, index) => index + 1);

const layoutOf = (path) =>
  openDatabase(path, MIGRATIONS).prepare("SELECT name, sql FROM sqlite_schema ORDER BY name").all();

test.each(versions)("a store of format %i opens whole, with a new store's layout", (version) => {
  mkdirSync(statePath());
  const dump = readFileSync(new URL(`formats/${version}.sql`, import.meta.url), "utf8");
  new Database(storePath()).exec(dump).close();
  withStore((store) => {
    expect(readChoices(store, "thread-1")).toEqual({ pin: pair });
    expect(latestTurns(store, "thread-1", 1)[0]).toMatchObject({
      turnId: "turn-1",
      pair,
      reasons: ["pin_set", "pinned"],
    });
    expect([...callsBetween(store, 0, Infinity)]).toMatchObject([{ usage: { inputTokens: 900 } }]);
    expect(denialsBySession(store, 0, Infinity)).toMatchObject([{ code: "pinned", count: 1 }]);
  });
  expect(layoutOf(storePath())).toEqual(layoutOf(statePath("new.db")));
});
