"""What can stop a commit."""
