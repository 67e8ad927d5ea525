-- The history of regressions. A change here raises user_version, and VERSION in history.c.
CREATE TABLE regressions (
    id INTEGER PRIMARY KEY, -- in the order in which they finished
    finished TEXT NOT NULL, -- in UTC
    commit_id TEXT NOT NULL,
    suite TEXT NOT NULL,
    dut TEXT NOT NULL,
    selection TEXT NOT NULL, -- the options that narrowed the suite, if any
    seed TEXT NOT NULL,
    digest TEXT NOT NULL -- of the programs and the runs
);
CREATE TABLE tests (
    regression INTEGER NOT NULL REFERENCES regressions ON DELETE CASCADE,
    test TEXT NOT NULL,
    configuration TEXT NOT NULL,
    runs INTEGER NOT NULL,
    passed INTEGER NOT NULL,
    PRIMARY KEY (regression, test, configuration)
);
CREATE TABLE failures (
    regression INTEGER NOT NULL REFERENCES regressions ON DELETE CASCADE,
    signature TEXT NOT NULL,
    test TEXT NOT NULL,
    configuration TEXT NOT NULL,
    PRIMARY KEY (regression, signature, test, configuration)
);
CREATE INDEX failures_by_signature ON failures (signature, regression);
CREATE TABLE figures (
    regression INTEGER NOT NULL REFERENCES regressions ON DELETE CASCADE,
    topic TEXT NOT NULL,
    name TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (regression, topic, name)
);
PRAGMA user_version = 1;
