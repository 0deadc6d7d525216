"""`guard`: vetting what an install command names, before the command runs."""
