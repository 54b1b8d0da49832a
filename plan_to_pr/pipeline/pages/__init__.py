"""The Markdown that people read: the plan, tickets and PR descriptions."""
