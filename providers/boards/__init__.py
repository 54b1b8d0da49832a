"""Board adapters."""
