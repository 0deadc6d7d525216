"""`vet`: reputation, advisories, reading and running, joined into one verdict."""

from crible.workflows.vet.sources import VetOptions
from crible.workflows.vet.vetting import open_package, vet

__all__ = ["VetOptions", "open_package", "vet"]
