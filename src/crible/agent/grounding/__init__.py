"""What keeps a model to the facts: its claims must occur in the evidence of the run."""
