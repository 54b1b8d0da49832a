"""One client a service, shared by its board and its forge."""
