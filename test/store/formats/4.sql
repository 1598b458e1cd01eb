BEGIN TRANSACTION;
CREATE TABLE advisor_events (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, at INTEGER NOT NULL, event TEXT NOT NULL,
    fingerprint TEXT, effort TEXT, code TEXT
  );
CREATE TABLE assignments (
    session TEXT NOT NULL, name TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    role TEXT, policy TEXT, route TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL,
    files TEXT, state TEXT NOT NULL, agent TEXT, transcript TEXT, restarts INTEGER NOT NULL, claimed INTEGER,
    PRIMARY KEY (session, name)
  ) WITHOUT ROWID;
CREATE TABLE calls (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    kind TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL, input INTEGER NOT NULL,
    cached INTEGER NOT NULL, cache_write INTEGER NOT NULL, output INTEGER NOT NULL
  );
INSERT INTO "calls" VALUES(1,'8lA-I7qgx-dQRl8e0VFQ','turn-1',1798883503051,'classifier','gpt-6.1-terra','high',900,100,0,20);
CREATE TABLE choices (
    session TEXT NOT NULL, kind TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL,
    at INTEGER NOT NULL, PRIMARY KEY (session, kind)
  ) WITHOUT ROWID;
INSERT INTO "choices" VALUES('8lA-I7qgx-dQRl8e0VFQ','pin','gpt-6.1-terra','high',1798883503051);
CREATE TABLE codex_settings (
    key TEXT PRIMARY KEY, until INTEGER NOT NULL, settings TEXT NOT NULL
  ) WITHOUT ROWID;
CREATE TABLE decisions (
    session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL, route TEXT NOT NULL,
    model TEXT NOT NULL, effort TEXT NOT NULL, cap INTEGER NOT NULL, ban TEXT,
    used INTEGER NOT NULL DEFAULT 0, asked INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (session, turn)
  ) WITHOUT ROWID;
CREATE TABLE denials (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    code TEXT NOT NULL
  );
INSERT INTO "denials" VALUES(1,'8lA-I7qgx-dQRl8e0VFQ','turn-1',1798883503051,'pinned');
CREATE TABLE handovers (
    owner TEXT PRIMARY KEY, at INTEGER NOT NULL, prompt TEXT, record TEXT,
    stopped INTEGER NOT NULL DEFAULT 0
  ) WITHOUT ROWID;
CREATE TABLE meta (salt BLOB NOT NULL, checked INTEGER);
INSERT INTO "meta" VALUES(X'4B42517990EACAE31B6CD722FF81D7F8',NULL);
CREATE TABLE pauses (
    provider TEXT NOT NULL, kind TEXT NOT NULL, target TEXT NOT NULL, until INTEGER NOT NULL,
    PRIMARY KEY (provider, kind, target)
  ) WITHOUT ROWID;
INSERT INTO "pauses" VALUES('provider','classifier','',1798883803051);
CREATE TABLE readings (at INTEGER PRIMARY KEY, account TEXT NOT NULL, windows TEXT NOT NULL);
INSERT INTO "readings" VALUES(1798883503051,'account','[]');
CREATE TABLE told (
    session TEXT NOT NULL, topic TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (session, topic)
  ) WITHOUT ROWID;
CREATE TABLE turns (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    route TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL, method TEXT NOT NULL,
    floor TEXT, reasons TEXT NOT NULL, failures INTEGER NOT NULL, cap INTEGER NOT NULL, ban TEXT,
    applied INTEGER NOT NULL
  , task TEXT, continues TEXT, usual_model TEXT, usual_effort TEXT);
INSERT INTO "turns" VALUES(1,'8lA-I7qgx-dQRl8e0VFQ','turn-1',1798883503051,'standard','gpt-6.1-terra','high','pin',NULL,'pin_set pinned',0,0,'pinned',1,'{"route":"standard","floor":null,"failures":0,"pair":{"model":"gpt-6.1-terra","effort":"high"}}',NULL,'gpt-6.2-sol','medium');
CREATE TABLE budgets (
    session TEXT PRIMARY KEY, at INTEGER NOT NULL, turn TEXT NOT NULL DEFAULT '',
    launcher INTEGER NOT NULL DEFAULT 0, turn_base REAL NOT NULL DEFAULT 0,
    thread_base REAL NOT NULL DEFAULT 0, unrecorded REAL NOT NULL DEFAULT 0
  , last_unrecorded REAL NOT NULL DEFAULT 0) WITHOUT ROWID;
INSERT INTO "budgets" VALUES('8lA-I7qgx-dQRl8e0VFQ',1798883503051,'turn-1',0,5.5,5.25,0.0,0.0);
CREATE INDEX decisions_at ON decisions (at);
CREATE INDEX assignments_at ON assignments (at);
CREATE INDEX told_at ON told (at);
CREATE INDEX turns_session ON turns (session);
CREATE INDEX turns_at ON turns (at);
CREATE INDEX calls_session ON calls (session, turn);
CREATE INDEX calls_at ON calls (at);
CREATE INDEX denials_session ON denials (session);
CREATE INDEX denials_at ON denials (at);
CREATE INDEX advisor_events_session ON advisor_events (session, fingerprint);
CREATE INDEX advisor_events_at ON advisor_events (at);
COMMIT;
PRAGMA user_version = 4;
