"""What code checks and mends in a plan, before a person is asked."""
