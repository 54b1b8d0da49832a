"""How often the ranking finds the files that a commit changed."""
