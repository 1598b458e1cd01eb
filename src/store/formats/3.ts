export const FORMAT_3 = `
  CREATE TABLE budgets (
    session TEXT PRIMARY KEY, at INTEGER NOT NULL, turn TEXT NOT NULL DEFAULT '',
    launcher INTEGER NOT NULL DEFAULT 0, turn_base REAL NOT NULL DEFAULT 0,
    thread_base REAL NOT NULL DEFAULT 0, unrecorded REAL NOT NULL DEFAULT 0
  ) WITHOUT ROWID;

  ALTER TABLE turns ADD COLUMN usual_model TEXT;
  ALTER TABLE turns ADD COLUMN usual_effort TEXT;
`;
