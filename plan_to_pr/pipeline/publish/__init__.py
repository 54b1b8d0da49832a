"""Where tickets and PRs go, and getting each there exactly once."""
