/** The time is the key, so that a reading stays with the account that it was first filed under. */
export const QUOTA_TABLES = `
  CREATE TABLE readings (at INTEGER PRIMARY KEY, account TEXT NOT NULL, windows TEXT NOT NULL);
`;
