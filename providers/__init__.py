"""Adapters for models, boards and forges, loaded through entry points."""
