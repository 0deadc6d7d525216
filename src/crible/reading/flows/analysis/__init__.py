"""The one analysis: it runs the intermediate form on values that say where data came from."""
