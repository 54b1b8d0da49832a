"""What plan-to-pr itself costs, beside its peers, when the model answers at once."""
