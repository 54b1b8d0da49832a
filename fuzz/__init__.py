"""Fuzzing of the parsers that we wrote. Only `__main__` needs atheris."""
