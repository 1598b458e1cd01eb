/** Until now a follow-up went on with the last turn, so that turn's work is the open task. */
export const TASK_TABLES = `
  ALTER TABLE turns ADD COLUMN task TEXT;
  ALTER TABLE turns ADD COLUMN continues TEXT;
  UPDATE turns SET task = json_object('route', route, 'floor', floor, 'failures', failures,
    'pair', json_object('model', model, 'effort', effort))
  WHERE id IN (SELECT max(id) FROM turns GROUP BY session) AND effort != 'ultra';
`;
