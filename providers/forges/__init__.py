"""Forge adapters."""
