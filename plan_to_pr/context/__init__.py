"""Which files a model is shown."""
