"""Settings: flags, then the environment and `.env`, then the project's file, then defaults."""

from crible.settings.loading import load_settings
from crible.settings.values import Settings

__all__ = ["Settings", "load_settings"]
