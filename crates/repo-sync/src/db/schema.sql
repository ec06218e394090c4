-- Times are epoch milliseconds. A message is a JSON array of {key, values}, put into words when it
-- is read. Ref names are blobs, because they need not be UTF-8. Object ids are hex.

CREATE TABLE settings (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE repos (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    -- In lower case: names are folders, and some file systems ignore case.
    folded_name TEXT NOT NULL UNIQUE,
    source      TEXT,
    -- Set at the first sync, so that the relay is still found after the base folder changes.
    relay       TEXT,
    -- The git folder that it was discovered from, so that a rename does not hide that.
    found_at    TEXT UNIQUE,
    hidden      INTEGER NOT NULL DEFAULT 0,
    -- The schedule has announced a failure, and there has been no success since.
    notified    INTEGER NOT NULL DEFAULT 0,
    status      TEXT NOT NULL DEFAULT 'idle',
    message     TEXT,
    last_synced INTEGER
) STRICT;

-- A row stands for one pair of source and target. Changing either replaces it, and ids are never
-- reused, so a sync that is still running cannot record anything for the new pair.
CREATE TABLE targets (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    repo_id       TEXT NOT NULL REFERENCES repos ON DELETE CASCADE,
    position      INTEGER NOT NULL,
    remote        TEXT NOT NULL,
    url           TEXT NOT NULL,
    -- It has held our refs, from any source. If it is missing now, it must not be created anew.
    used          INTEGER NOT NULL DEFAULT 0,
    -- This pair has agreed on a ref.
    paired        INTEGER NOT NULL DEFAULT 0,
    receives_kept INTEGER NOT NULL DEFAULT 0,
    -- How many refs were agreed when the source lost most of them, for as long as it has.
    before_loss   INTEGER,
    status        TEXT NOT NULL DEFAULT 'idle',
    message       TEXT,
    last_synced   INTEGER,
    UNIQUE (repo_id, remote)
) STRICT;

CREATE TABLE suggested_targets (
    repo_id TEXT NOT NULL REFERENCES repos ON DELETE CASCADE,
    remote  TEXT NOT NULL,
    url     TEXT NOT NULL,
    PRIMARY KEY (repo_id, remote)
) STRICT;

CREATE TABLE agreements (
    target_id INTEGER NOT NULL REFERENCES targets ON DELETE CASCADE,
    ref       BLOB NOT NULL,
    -- What both held when last seen equal.
    agreed    TEXT,
    -- What a push was about to put there.
    intended  TEXT,
    PRIMARY KEY (target_id, ref)
) STRICT, WITHOUT ROWID;

-- Targets that may lack LFS content which their agreed values need.
CREATE TABLE lfs_pending (
    target_id INTEGER PRIMARY KEY REFERENCES targets ON DELETE CASCADE
) STRICT;

-- Tips that a sync replaced or deleted on a target.
CREATE TABLE kept (
    repo_id   TEXT NOT NULL REFERENCES repos ON DELETE CASCADE,
    relay_ref BLOB NOT NULL,
    remote    TEXT NOT NULL,
    reason    TEXT NOT NULL,
    kept_at   INTEGER NOT NULL,
    PRIMARY KEY (repo_id, relay_ref)
) STRICT;

CREATE TABLE kept_sent (
    target_id INTEGER NOT NULL REFERENCES targets ON DELETE CASCADE,
    relay_ref BLOB NOT NULL,
    PRIMARY KEY (target_id, relay_ref)
) STRICT, WITHOUT ROWID;

-- Syncs that are queued or running. The runner is a process, alive while it holds its lock file.
CREATE TABLE jobs (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    repo_id        TEXT NOT NULL UNIQUE REFERENCES repos ON DELETE CASCADE,
    runner         TEXT NOT NULL,
    status         TEXT NOT NULL DEFAULT 'queued',
    operator       TEXT NOT NULL,
    overwrite      INTEGER NOT NULL DEFAULT 0,
    -- A JSON array of the hosts whose limit it counts against.
    hosts          TEXT NOT NULL DEFAULT '[]',
    stop_requested INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX jobs_by_runner ON jobs (runner, status);

CREATE TABLE allowed_targets (
    prefix TEXT PRIMARY KEY
) STRICT;

CREATE TABLE logs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    action     TEXT NOT NULL,
    operator   TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
