"""A manifest or a lockfile that is recognised, but has no reader."""

from crible.ecosystems.manifest import Manifest, Read
from crible.model.source import SourceFile


def read(source: SourceFile, files: Read) -> Manifest:
    return Manifest(limits=["this format is not read, so its packages went unchecked"])
