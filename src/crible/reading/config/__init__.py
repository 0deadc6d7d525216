"""Configuration files: recognising them, parsing them, and running the `[rule.config]` rules."""

from crible.reading.config.checking import ConfigRules

__all__ = ["ConfigRules"]
