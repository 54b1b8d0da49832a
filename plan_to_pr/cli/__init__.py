"""Commands, terminal output and wiring."""
