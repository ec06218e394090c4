//! A workspace of worktrees, one for each agent.
