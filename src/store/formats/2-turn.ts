export const TURN_TABLES = `
  CREATE TABLE handovers (
    owner TEXT PRIMARY KEY, at INTEGER NOT NULL, prompt TEXT, record TEXT,
    stopped INTEGER NOT NULL DEFAULT 0
  ) WITHOUT ROWID;

  CREATE TABLE pauses (
    provider TEXT NOT NULL, kind TEXT NOT NULL, target TEXT NOT NULL, until INTEGER NOT NULL,
    PRIMARY KEY (provider, kind, target)
  ) WITHOUT ROWID;
`;
