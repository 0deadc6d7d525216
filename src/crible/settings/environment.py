"""Settings as variables, for a process that Crible starts and that must have the same ones."""

from crible.settings.files import FIELDS
from crible.settings.values import Settings


def as_environment(settings: Settings) -> dict[str, str]:
    return {
        field.metadata["variable"]: str(getattr(settings, name))
        for name, field in FIELDS.items()
        if field.metadata["variable"]
    }
