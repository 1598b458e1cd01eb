BEGIN TRANSACTION;
CREATE TABLE advisor_events (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, at INTEGER NOT NULL, event TEXT NOT NULL,
    fingerprint TEXT, effort TEXT, code TEXT
  );
CREATE TABLE assignments (
    session TEXT NOT NULL, name TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    role TEXT, policy TEXT, route TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL,
    files TEXT, state TEXT NOT NULL, agent TEXT, transcript TEXT, restarts INTEGER NOT NULL,
    PRIMARY KEY (session, name)
  ) WITHOUT ROWID;
CREATE TABLE calls (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    kind TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL, input INTEGER NOT NULL,
    cached INTEGER NOT NULL, cache_write INTEGER NOT NULL, output INTEGER NOT NULL
  );
INSERT INTO "calls" VALUES(1,'Gaf0zjzztCg3gVsyuHqA','01a2d6c4-5f17-7ec1-a35a-bb0b0f5fdfa5',1798899522986,'classifier','gpt-6-luna','low',1000,0,0,10);
CREATE TABLE choices (
    session TEXT NOT NULL, kind TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL,
    at INTEGER NOT NULL, PRIMARY KEY (session, kind)
  ) WITHOUT ROWID;
INSERT INTO "choices" VALUES('4okTtcNv8TBoyBLiGX8Q','pin','gpt-6.1-terra','high',1798899525144);
CREATE TABLE decisions (
    session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL, route TEXT NOT NULL,
    model TEXT NOT NULL, effort TEXT NOT NULL, cap INTEGER NOT NULL, ban TEXT,
    used INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (session, turn)
  ) WITHOUT ROWID;
CREATE TABLE denials (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    code TEXT NOT NULL
  );
INSERT INTO "denials" VALUES(1,'Gaf0zjzztCg3gVsyuHqA','01a2d6c4-5f17-7ec1-a35a-bb0b0f5fdfa5',1798899524642,'unplanned');
CREATE TABLE meta (salt BLOB NOT NULL, checked INTEGER);
INSERT INTO "meta" VALUES(X'5BEA8EB578D86803C6F447F0B9419D04',NULL);
CREATE TABLE told (
    session TEXT NOT NULL, topic TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (session, topic)
  ) WITHOUT ROWID;
CREATE TABLE turns (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL, at INTEGER NOT NULL,
    route TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL, method TEXT NOT NULL,
    floor TEXT, reasons TEXT NOT NULL, failures INTEGER NOT NULL, cap INTEGER NOT NULL, ban TEXT,
    applied INTEGER NOT NULL
  );
INSERT INTO "turns" VALUES(1,'Gaf0zjzztCg3gVsyuHqA','01a2d6c4-5f17-7ec1-a35a-bb0b0f5fdfa5',1798899522986,'standard','gpt-6.1-terra','low','scorer',NULL,'scored_standard classifier_agreed plan_accepted',0,2,NULL,1);
INSERT INTO "turns" VALUES(2,'4okTtcNv8TBoyBLiGX8Q','01a2d6c4-675d-7e22-9218-2b24505f5219',1798899525145,'standard','gpt-6.1-terra','high','pin',NULL,'followup pin_set pinned',0,0,'pinned',1);
INSERT INTO "turns" VALUES(3,'EuI5RC1uNKlSZwfmLc_d','01a2d6c4-6c3d-7f72-bb1c-29cf615d0a68',1798899526430,'deep','gpt-6.2-sol','xhigh','floor','concurrency','floor_concurrency',0,2,NULL,1);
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
PRAGMA user_version = 1;
