-- An empty repository or worktree stands for all.
CREATE TABLE policies (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    repository TEXT NOT NULL,
    worktree TEXT NOT NULL,
    policy TEXT NOT NULL,
    UNIQUE (repository, worktree)
) STRICT;

CREATE TABLE requests (
    serial INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    open INTEGER NOT NULL,
    json TEXT NOT NULL
) STRICT;
