export const FORMAT_1 = `
  CREATE TABLE meta (salt BLOB NOT NULL, checked INTEGER);
  INSERT INTO meta (salt) VALUES (randomblob(16));

  CREATE TABLE choices (
    session TEXT NOT NULL, kind TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL,
    at INTEGER NOT NULL, PRIMARY KEY (session, kind)
  ) WITHOUT ROWID;

  CREATE TABLE decisions (
    session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL, route TEXT NOT NULL,
    model TEXT NOT NULL, effort TEXT NOT NULL, cap INTEGER NOT NULL, ban TEXT,
    used INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (session, turn)
  ) WITHOUT ROWID;
  CREATE INDEX decisions_at ON decisions (at);

  CREATE TABLE assignments (
    session TEXT NOT NULL, name TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    role TEXT, policy TEXT, route TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL,
    files TEXT, state TEXT NOT NULL, agent TEXT, transcript TEXT, restarts INTEGER NOT NULL,
    PRIMARY KEY (session, name)
  ) WITHOUT ROWID;
  CREATE INDEX assignments_at ON assignments (at);

  CREATE TABLE told (
    session TEXT NOT NULL, topic TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (session, topic)
  ) WITHOUT ROWID;
  CREATE INDEX told_at ON told (at);

  CREATE TABLE turns (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    route TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL, method TEXT NOT NULL,
    floor TEXT, reasons TEXT NOT NULL, failures INTEGER NOT NULL, cap INTEGER NOT NULL, ban TEXT,
    applied INTEGER NOT NULL
  );
  CREATE INDEX turns_session ON turns (session);
  CREATE INDEX turns_at ON turns (at);

  CREATE TABLE calls (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    kind TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL, input INTEGER NOT NULL,
    cached INTEGER NOT NULL, cache_write INTEGER NOT NULL, output INTEGER NOT NULL
  );
  CREATE INDEX calls_session ON calls (session, turn);
  CREATE INDEX calls_at ON calls (at);

  CREATE TABLE denials (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    code TEXT NOT NULL
  );
  CREATE INDEX denials_session ON denials (session);
  CREATE INDEX denials_at ON denials (at);

  CREATE TABLE advisor_events (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, at INTEGER NOT NULL, event TEXT NOT NULL,
    fingerprint TEXT, effort TEXT, code TEXT
  );
  CREATE INDEX advisor_events_session ON advisor_events (session, fingerprint);
  CREATE INDEX advisor_events_at ON advisor_events (at);
  `;
