export const FORMAT_4 = `
  ALTER TABLE turns ADD COLUMN usual_model TEXT;
  ALTER TABLE turns ADD COLUMN usual_effort TEXT;
`;
