"""The web UI: one module for each area of it."""
