"""The control plane: policy, records and a console. Needs the `server` extra."""
