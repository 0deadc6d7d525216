"""Following untrusted data across functions and files. docs/flows.md describes it."""

from crible.reading.flows.checker import FlowRules

__all__ = ["FlowRules"]
