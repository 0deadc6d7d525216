"""The release number, in a module of its own because package metadata is slow to load."""

__version__ = "0.1.0"
