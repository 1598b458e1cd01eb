import { type CallRecord, callsBetween } from "../store/calls.ts";
import { type DecidedTurn, denialsBySession, turnsBefore } from "../store/ledger.ts";
import { existingStore } from "../store/store.ts";
import { type TurnChange, turnChanges } from "../store/turns.ts";
import { entryOf } from "./groups.ts";
import type { Period } from "./period.ts";

/** What TokenX itself recorded of one thread. */
export interface ThreadLedger {
  decisions: DecidedTurn[];
  changes: TurnChange[];
  calls: CallRecord[];
  denials: { code: string; count: number }[];
}

export interface Ledger {
  /** The ids of the thread's turns that a launcher of TokenX ran. */
  turnsRun(threadId: string): string[];
  /** Hands out a thread's rows, once. */
  take(threadId: string | null): ThreadLedger;
  /** Rows of command-line calls and of threads with no transcript. */
  rest(): ThreadLedger;
}

const NO_ROWS = emptyRows();

export const EMPTY_LEDGER: Ledger = {
  turnsRun: () => [],
  take: () => NO_ROWS,
  rest: () => NO_ROWS,
};

export function readLedger({ from, to }: Period): Ledger {
  const store = existingStore();
  if (!store) return EMPTY_LEDGER;
  const sessions = new Map<string, ThreadLedger>();
  const rowsOf = (session: string): ThreadLedger => entryOf(sessions, session, emptyRows);
  for (const turn of turnsBefore(store, to)) rowsOf(turn.session).decisions.push(turn);
  for (const turn of turnChanges(store)) rowsOf(turn.session).changes.push(turn);
  for (const call of callsBetween(store, from, to)) rowsOf(call.session).calls.push(call);
  for (const row of denialsBySession(store, from, to)) rowsOf(row.session).denials.push(row);
  return {
    turnsRun(threadId) {
      const { decisions } = sessions.get(store.key(threadId)) ?? NO_ROWS;
      return decisions.filter(({ applied }) => applied).map(({ turnId }) => turnId);
    },
    take(threadId) {
      if (threadId === null || sessions.size === 0) return NO_ROWS;
      const session = store.key(threadId);
      const rows = sessions.get(session);
      sessions.delete(session);
      return rows ?? NO_ROWS;
    },
    rest: () => ({
      ...NO_ROWS,
      calls: [...sessions.values()].flatMap(({ calls }) => calls),
      denials: [...sessions.values()].flatMap(({ denials }) => denials),
    }),
  };
}

function emptyRows(): ThreadLedger {
  return { decisions: [], changes: [], calls: [], denials: [] };
}
