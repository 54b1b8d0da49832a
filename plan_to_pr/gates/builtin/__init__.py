"""The built-in gates, with their registry and cases."""
