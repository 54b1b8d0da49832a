"""The steps of `follow-up`."""
