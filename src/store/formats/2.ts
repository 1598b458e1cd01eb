export const FORMAT_2 = `
  CREATE TABLE handovers (
    owner TEXT PRIMARY KEY, at INTEGER NOT NULL, prompt TEXT, record TEXT,
    stopped INTEGER NOT NULL DEFAULT 0
  ) WITHOUT ROWID;

  CREATE TABLE pauses (
    provider TEXT NOT NULL, kind TEXT NOT NULL, target TEXT NOT NULL, until INTEGER NOT NULL,
    PRIMARY KEY (provider, kind, target)
  ) WITHOUT ROWID;

  CREATE TABLE codex_settings (
    key TEXT PRIMARY KEY, until INTEGER NOT NULL, settings TEXT NOT NULL
  ) WITHOUT ROWID;

  -- The time is the key, so that a reading stays with the account that it was first filed under.
  CREATE TABLE readings (at INTEGER PRIMARY KEY, account TEXT NOT NULL, windows TEXT NOT NULL);

  ALTER TABLE decisions ADD COLUMN asked INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE assignments ADD COLUMN claimed INTEGER;
  ALTER TABLE turns ADD COLUMN task TEXT;
  ALTER TABLE turns ADD COLUMN continues TEXT;

  -- In format 1 a follow-up goes on with the last turn, so that turn's work is the open task.
  UPDATE turns SET task = json_object('route', route, 'floor', floor, 'failures', failures,
    'pair', json_object('model', model, 'effort', effort))
  WHERE id IN (SELECT max(id) FROM turns GROUP BY session) AND effort != 'ultra';
`;
