"""The control-plane protocol and its client."""
