"""The HTTP side: the agent API, the operator API and the console."""
