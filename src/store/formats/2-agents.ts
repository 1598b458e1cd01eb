export const AGENT_TABLES = `
  ALTER TABLE decisions ADD COLUMN asked INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE assignments ADD COLUMN claimed INTEGER;
`;
