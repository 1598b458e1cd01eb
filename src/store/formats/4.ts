export const FORMAT_4 = `
  ALTER TABLE turns ADD COLUMN usual_model TEXT;
  ALTER TABLE turns ADD COLUMN usual_effort TEXT;
  ALTER TABLE budgets ADD COLUMN last_unrecorded REAL NOT NULL DEFAULT 0;
`;
