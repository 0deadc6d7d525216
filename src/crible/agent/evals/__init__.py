"""`eval`: scenarios with known answers, to measure a model before trusting it."""
