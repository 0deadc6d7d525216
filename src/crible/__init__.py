"""Crible answers one question: can I trust this code?

The names in `__all__` are the Python API. Every module below this package is internal.
"""

from crible.version import __version__

TYPE_CHECKING = False  # Every command runs this file, so it imports nothing, not even `typing`.
if TYPE_CHECKING:
    from crible.api import CribleError, Finding, Gap, Result, Vetting, scan, vet

__all__ = ["CribleError", "Finding", "Gap", "Result", "Vetting", "__version__", "scan", "vet"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'crible' has no attribute {name!r}")
    from crible import api

    return getattr(api, name)
