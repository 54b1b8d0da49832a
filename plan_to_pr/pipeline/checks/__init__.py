"""The repository's own commands and the gates, as a run uses them."""
