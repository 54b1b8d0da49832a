"""Data models, config, errors and provider Protocols. No network and no git."""
