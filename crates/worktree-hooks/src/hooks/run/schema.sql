CREATE TABLE runs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The hooks of one event share a batch, named after the first of them.
    batch       INTEGER,
    hook_id     TEXT NOT NULL,
    hook_name   TEXT NOT NULL,
    trigger     TEXT NOT NULL,
    worktree    TEXT NOT NULL,
    -- The working folder.
    folder      TEXT NOT NULL,
    -- The shell that switched.
    session     TEXT,
    status      TEXT NOT NULL,
    stdout      TEXT NOT NULL DEFAULT '',
    stderr      TEXT NOT NULL DEFAULT '',
    reason      TEXT,
    ran_at      TEXT NOT NULL,
    exit_code   INTEGER,
    duration_ms INTEGER,
    shell_pid   INTEGER
) STRICT;

CREATE INDEX runs_by_worktree ON runs (worktree, id);
CREATE INDEX unfinished_runs ON runs (id) WHERE status = 'running';
