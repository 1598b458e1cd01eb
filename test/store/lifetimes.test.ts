import { expect, test, vi } from "vitest";
import { newChild } from "../../src/agents/guard.ts";
import { parseHookEvent } from "../../src/codex/hook-wire.ts";
import { defaultConfig } from "../../src/config/schema.ts";
import { onSessionEnd, onSessionStart } from "../../src/hooks/session.ts";
import { readAllowance, saveAllowance } from "../../src/store/allowances.ts";
import { readChildren, saveChild } from "../../src/store/children.ts";
import { changeChoices, readChoices } from "../../src/store/choices.ts";
import { saveHandover } from "../../src/store/handovers.ts";
import { openStore } from "../../src/store/store.ts";
import { latestTurns, recordTurn } from "../../src/store/turns.ts";
import { withStore } from "../support/store.ts";
import { createWorld, succeeded } from "../support/world.ts";

const pair = { model: "gpt-6-luna", effort: "low" };
const decision = {
  route: "economy",
  pair,
  method: "scorer",
  floor: null,
  reasons: [],
  failures: 0,
  cap: 1,
  ban: null,
};
const ALL = ["decision", "claim", "pin", "hold", "ledger"];

const fill = (sessionId, turnId = "t") =>
  withStore((store) => {
    saveAllowance(store, { sessionId, turnId }, decision);
    recordTurn(store, { sessionId, turnId }, decision, false);
    saveChild(
      store,
      sessionId,
      newChild(turnId, { name: "n", role: null, policy: null, route: "economy", pair }),
    );
    changeChoices(store, sessionId, { pin: pair, hold: pair });
  });

const kept = (sessionId, turnId = "t") =>
  withStore((store) => {
    const found = {
      decision: readAllowance(store, { sessionId, turnId }),
      claim: readChildren(store, sessionId)[0],
      ledger: latestTurns(store, sessionId, 1)[0],
      ...readChoices(store, sessionId),
    };
    return ALL.filter((name) => found[name]);
  });

const context = () => ({ store: openStore(), config: defaultConfig() });
const event = (fields) => parseHookEvent({ hook_event_name: "", session_id: "s", ...fields });

test.each([
  [onSessionEnd, { reason: "other" }, ["pin", "hold", "ledger"]],
  [onSessionEnd, { reason: "logout" }, ALL],
  [onSessionStart, { source: "resume" }, ALL],
  [onSessionStart, { source: "compact" }, ALL],
  [onSessionStart, { source: "startup" }, ["ledger"]],
  [onSessionStart, { source: "clear" }, ["ledger"]],
])("%o with %j keeps %j, and touches no other session", (handler, fields, expected) => {
  for (const session of ["s", "other"]) fill(session);
  handler(context(), event(fields));
  expect([kept("s"), kept("other")]).toEqual([expected, ALL]);
});

test("startup spares what a launcher has just written for the first turn", () => {
  fill("s");
  saveHandover(openStore(), "s", { prompt: "", record: { decision } });
  onSessionStart(context(), event({ source: "startup" }));
  expect(kept("s")).toEqual(ALL);
});

test("cleanup removes exactly one session, and update removes live state but keeps the ledger", async () => {
  const world = await createWorld();
  process.env.CODEX_HOME = world.codexHome;
  for (const session of ["s", "s2"]) fill(session);
  succeeded(await world.tokenx(["cleanup", "--session", "s"]));
  expect([kept("s"), kept("s2")]).toEqual([[], ALL]);
  succeeded(await world.tokenx(["update"]));
  expect(kept("s2")).toEqual(["ledger"]);
});

test.each([
  [2, ["pin", "hold", "ledger"]],
  [91, ["pin", "hold"]],
])("after %i days an abandoned session keeps %j", (days, expected) => {
  fill("abandoned");
  vi.setSystemTime(Date.now() + days * 86_400_000);
  onSessionEnd(context(), event({ reason: "other" }));
  vi.useRealTimers();
  expect(kept("abandoned")).toEqual(expected);
});
