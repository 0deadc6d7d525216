"""A model that explains computed evidence, and the checks that hold it to the facts."""
