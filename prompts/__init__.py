"""The templates that a model reads."""
