import { expect, test, vi } from "vitest";
import { newChild } from "../../src/agents/guard.ts";
import { parseHookEvent } from "../../src/codex/hook-wire.ts";
import { onSessionEnd, onSessionStart } from "../../src/hooks/session.ts";
import { readBudget, saveBudget } from "../../src/store/allowances.ts";
import { readChildren, saveChild } from "../../src/store/children.ts";
import { readChoices, saveChoice } from "../../src/store/choices.ts";
import { withStore } from "../../src/store/store.ts";
import { lastTurn, PENDING_TURN, recordTurn } from "../../src/store/turns.ts";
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
    saveBudget(store, { sessionId, turnId }, decision);
    recordTurn(store, { sessionId, turnId }, decision, false);
    saveChild(
      store,
      sessionId,
      newChild(turnId, { name: "n", role: null, policy: null, route: "economy", pair }),
    );
    for (const kind of ["pin", "hold"]) saveChoice(store, sessionId, kind, pair);
  });

const kept = (sessionId, turnId = "t") =>
  withStore((store) => {
    const found = {
      decision: readBudget(store, { sessionId, turnId }),
      claim: readChildren(store, sessionId)[0],
      ledger: lastTurn(store, sessionId),
      ...readChoices(store, sessionId),
    };
    return ALL.filter((name) => found[name]);
  });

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
  handler(event(fields));
  expect([kept("s"), kept("other")]).toEqual([expected, ALL]);
});

test("startup spares what a launcher has just written for the first turn", () => {
  fill("s", PENDING_TURN);
  onSessionStart(event({ source: "startup" }));
  expect(kept("s", PENDING_TURN)).toEqual(ALL);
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
  onSessionEnd(event({ reason: "other" }));
  vi.useRealTimers();
  expect(kept("abandoned")).toEqual(expected);
});
