"""What tests the gates: registry check, cases, mutation and probe."""
