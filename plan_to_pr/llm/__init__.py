"""Prompts, model calls, the budget and reply parsers."""
