export const CODEX_TABLES = `
  CREATE TABLE codex_settings (
    key TEXT PRIMARY KEY, until INTEGER NOT NULL, settings TEXT NOT NULL
  ) WITHOUT ROWID;
`;
