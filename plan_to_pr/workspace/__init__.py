"""Git, worktrees, applying edits and running the repository's commands."""
