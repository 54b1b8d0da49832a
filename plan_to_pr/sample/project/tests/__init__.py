"""Tests for the task API."""
