"""Questions in plain words: code answers first, and a model may add only what evidence bears."""
