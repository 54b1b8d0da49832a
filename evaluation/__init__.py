"""Does it deliver? Feature requests on real packages, judged by tests that no model sees."""
