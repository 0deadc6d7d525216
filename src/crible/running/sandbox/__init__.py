"""A bubblewrap sandbox: no network, a read-only system, and an empty home with decoys."""

from crible.running.sandbox.layout import SANDBOX_HOME, Limits, Sandbox, installation_of
from crible.running.sandbox.probe import sandbox_problem

__all__ = ["SANDBOX_HOME", "Limits", "Sandbox", "installation_of", "sandbox_problem"]
