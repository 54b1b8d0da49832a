"""The commands outside the phases."""
