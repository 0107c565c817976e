CREATE TABLE tests (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    -- Runs are ordered by this, then by id. It is when the run was added, or when it ran if that
    -- was over a day before: a report's own time may lack a zone, and so be hours out.
    position INTEGER NOT NULL,
    time INTEGER NOT NULL,
    source TEXT,
    commit_id TEXT,
    branch TEXT,
    variant TEXT,
    code TEXT,
    provoked INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    exit_code INTEGER NOT NULL,
    duration_ms REAL NOT NULL,
    parsed INTEGER NOT NULL,
    problem TEXT,
    digest TEXT UNIQUE
);

-- A row for each result would take ten times the room and the time. See packing.h.
CREATE TABLE outcomes (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    packed BLOB NOT NULL
);
