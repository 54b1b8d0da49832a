"""Unattended work: what a scheduler runs."""
