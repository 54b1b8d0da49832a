"""The steps of `execute`: from scheduling tickets down to one task's commit."""
