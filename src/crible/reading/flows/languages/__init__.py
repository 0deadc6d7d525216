"""The three front ends: each outlines a file, and lowers its pieces into one form."""
