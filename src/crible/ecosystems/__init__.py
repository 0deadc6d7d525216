"""Package ecosystems: names, version orders, and one reader per manifest or lockfile format."""

from crible.ecosystems.file_names import format_of, is_manifest

__all__ = ["format_of", "is_manifest"]
